"""Stamps: what the disk says of a file, so that an unchanged one need not be read."""

import os
import time
from pathlib import Path

_SECOND = 1_000_000_000
# File times advance in ticks: up to 16 ms on modern file systems, and 2 s on FAT.
_FINE_TICK = _SECOND // 20
_COARSE_TICK = 3 * _SECOND


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def size_of(stamp: str) -> int:
    return int(stamp.partition(":")[0])


def is_racy(stamp: str) -> bool:
    """Say whether the file changed so lately that another write could leave the same stamp.

    Ask before reading the file: only content read after a `False` is vouched for by the stamp.
    """
    _, modified, changed, _ = map(int, stamp.split(":"))
    is_coarse = modified % _SECOND == 0 and changed % (_SECOND // 100) == 0
    tick = _COARSE_TICK if is_coarse else _FINE_TICK
    now = time.time_ns()
    return abs(now - modified) < tick or abs(now - changed) < tick


def identity_of(path: Path) -> tuple[int, int] | None:
    """What tells a file or folder from another that takes its place. None if there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
