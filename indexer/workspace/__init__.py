"""Find a workspace, its settings and its source files.

Invariant: nothing here knows a language, reads more of a source file than its first line, or writes
anything. Every query scans, so imports stay light.
"""

from indexer.workspace.environment import active_environment, find_environment
from indexer.workspace.location import default_database, find_root, neighbours_of
from indexer.workspace.names import is_relevant
from indexer.workspace.scanner import Scan, Scanner
from indexer.workspace.settings import Settings, load_settings
from indexer.workspace.stamps import identity_of, is_racy, size_of, stamp_of

__all__ = [
    "Scan",
    "Scanner",
    "Settings",
    "active_environment",
    "default_database",
    "find_environment",
    "find_root",
    "identity_of",
    "is_racy",
    "is_relevant",
    "load_settings",
    "neighbours_of",
    "size_of",
    "stamp_of",
]
