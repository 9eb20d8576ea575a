"""Read the workspace's files. This is the only place where a query opens one."""

import os
import stat
from pathlib import Path

from indexer.query.completeness import rely_on_files
from indexer.query.snapshot import Chunk, Snapshot

_MAX_BYTES = 64 * 2**20


def read_inside(root: Path | None, path: str) -> bytes | None:
    """A file's bytes, or None if it is missing, unreadable, huge or outside the workspace."""
    if root is None:
        return None
    try:
        # The path comes from a database that may have arrived with a checkout, and the file may
        # have become a link since it was indexed.
        real = Path(os.path.realpath(root / path))
        if not real.is_relative_to(root):
            return None
        status = real.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_BYTES:
            return None
        return real.read_bytes()
    except (OSError, ValueError):
        return None


def decode(data: bytes | None) -> str | None:
    from indexer.extract import decode_source

    return None if data is None else decode_source(data)


class Sources:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._lines: dict[str, list[str]] = {}

    def lines(self, path: str) -> list[str]:
        """A file's lines, or none and a notice."""
        if path not in self._lines:
            text = decode(read_inside(self._snapshot.root, path))
            if text is None:
                self._snapshot.notice(f"The source of {path} cannot be read from the workspace.")
            else:
                self._snapshot.sources_read.add(path)
            rely_on_files(self._snapshot, [path])
            # `splitlines` would also break at form feeds, which Python does not count.
            self._lines[path] = [] if text is None else text.split("\n")
        return self._lines[path]

    def of(self, chunk: Chunk) -> str | None:
        lines = self.lines(chunk.path)
        return "\n".join(lines[chunk.start_line - 1 : chunk.end_line]) if lines else None
