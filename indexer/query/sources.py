"""Read the workspace's files. This is the only place where a query opens one."""

import os
import stat
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.languages.python.forms import form_of
from indexer.query.completeness import rely_on_files
from indexer.query.snapshot import Chunk, Snapshot

if TYPE_CHECKING:
    from indexer.languages.python.extract.notebook import Cell

_MAX_BYTES = 256 * 2**20  # Above the limit of any file that is indexed.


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


def read_text(root: Path | None, path: str) -> str | None:
    """A source file's code as it was typed, at the lines that the index gives."""
    from indexer.languages.python.extract import typed_source

    data = read_inside(root, path)
    return None if data is None else typed_source(data, form_of(path))


def read_cells(root: Path | None, path: str) -> list["Cell"]:
    from indexer.languages.python.extract import cells_in

    return cells_in(read_inside(root, path) or b"")


class Sources:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._lines: dict[str, list[str]] = {}

    def lines(self, path: str) -> list[str]:
        """A file's lines, or none and a notice."""
        if path not in self._lines:
            text = read_text(self._snapshot.root, path)
            if text is None:
                self._snapshot.notice(f"The source of {path} cannot be read from the workspace.")
            else:
                self._snapshot.sources_read.add(path)
            rely_on_files(self._snapshot, [path])
            # `splitlines` would also break at form feeds, which Python does not count.
            self._lines[path] = [] if text is None else text.split("\n")
        return self._lines[path]

    def of(self, chunk: Chunk) -> str | None:
        numbered = self.numbered(chunk)
        return None if numbered is None else "\n".join(text for _, text in numbered)

    def numbered(self, chunk: Chunk) -> list[tuple[int, str]] | None:
        """A chunk's lines with their numbers. In a notebook, a heading stands for each gap."""
        if not (lines := self.lines(chunk.path)):
            return None
        if chunk.kind != "module" or form_of(chunk.path) != "notebook":
            return list(enumerate(lines[chunk.start_line - 1 : chunk.end_line], chunk.start_line))
        numbered = []
        for cell in read_cells(self._snapshot.root, chunk.path):
            numbered.append((cell.first_line, f"# %% cell {cell.number}, line {cell.first_line}"))
            numbered += enumerate(cell.lines, cell.first_line)
        return numbered
