"""Find the scripts: the files that only their first line shows to be source."""

import os
from pathlib import Path

from indexer.languages.interface import FIRST_LINE_BYTES, Language
from indexer.workspace.stamps import is_racy

_SQLITE_ENDINGS = ("", "-wal", "-shm", "-journal")


class Scripts:
    """Reads the start of a file once for each stamp."""

    def __init__(self, database: Path | None) -> None:
        # Closing any descriptor of a file drops the locks that SQLite holds on it in this process.
        real = os.path.realpath(database) if database else None
        self._never_opened = {real + ending for ending in _SQLITE_ENDINGS} if real else set()
        self._known: dict[str, tuple[str, bool]] = {}
        self._earlier: dict[str, tuple[str, bool]] = {}

    def begin_walk(self) -> None:
        """Forget, by the end of a full walk, the files that it does not meet."""
        self._earlier, self._known = self._known, {}

    def is_script(self, file: str, stamp: str, language: Language) -> bool:
        """`file` is the real path of a regular file."""
        known = self._known.get(file) or self._earlier.pop(file, None)
        if known is None or known[0] != stamp:
            trusted = "" if is_racy(stamp) else stamp
            may_open = file not in self._never_opened
            known = trusted, may_open and language.accepts_first_line(_start_of(file))
        self._known[file] = known
        return known[1]


def _start_of(file: str) -> bytes:
    with open(file, "rb", buffering=0) as stream:
        return stream.read(FIRST_LINE_BYTES)
