"""The source text of files and of definitions, at the lines that the index gives."""

from indexer.languages.conventions import Line
from indexer.query.completeness import rely_on_files
from indexer.query.snapshot import Chunk, Snapshot


class Sources:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._lines: dict[str, list[str]] = {}

    def lines(self, path: str) -> list[str]:
        """A file's lines, or none and a notice."""
        if path not in self._lines:
            self._lines[path] = []
            rely_on_files(self._snapshot, [path])
            if (data := self._snapshot.read(path)) is None:
                self._snapshot.notice(f"The source of {path} cannot be read from the workspace.")
            else:
                self._snapshot.sources_read.add(path)
                text = self._snapshot.conventions_at(path).source_text(path, data)
                # `splitlines` would also break at form feeds, which parsers do not count.
                self._lines[path] = text.split("\n")
        return self._lines[path]

    def of(self, chunk: Chunk) -> str | None:
        numbered = self.numbered(chunk)
        return None if numbered is None else "\n".join(line.text for line in numbered)

    def numbered(self, chunk: Chunk) -> list[Line] | None:
        lines = self.lines(chunk.path)
        return self._snapshot.conventions(chunk).listing(chunk, lines) if lines else None
