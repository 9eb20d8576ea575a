"""Keep an index current, and share it between processes.

Invariants: only the holder of the writer lock writes. File events only say where to look, and no
query's freshness depends on them. Every query imports this, so the engine and watchdog load late.
"""

from indexer.daemon.client import (
    DaemonStatus,
    catch_up,
    daemon_status,
    refresh,
    stop_daemon,
    writer_lock,
)
from indexer.daemon.errors import BusyError, DaemonError
from indexer.daemon.launch import background, detach, watch
from indexer.daemon.log import lines_of

__all__ = [
    "BusyError",
    "DaemonError",
    "DaemonStatus",
    "background",
    "catch_up",
    "daemon_status",
    "detach",
    "lines_of",
    "refresh",
    "stop_daemon",
    "watch",
    "writer_lock",
]
