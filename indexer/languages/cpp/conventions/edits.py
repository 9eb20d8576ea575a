"""What a diff needs to know of C and C++."""

from indexer.graph.rows import ChunkRow
from indexer.languages.cpp.conventions import overloads
from indexer.languages.cpp.paths import SUFFIXES
from indexer.languages.edits import Edits, FileKind


class CppEdits(Edits):
    is_native = True

    def parameter_types(self, row: ChunkRow) -> str:
        return str(overloads.of_signature(row.name, row.signature or "") or "")

    def takes_same_arguments(self, old: ChunkRow, new: ChunkRow) -> bool:
        had, has = ((row.signature or "").count("=") for row in (old, new))  # Their defaults.
        return had == has and self.parameter_types(old) == self.parameter_types(new)

    def kind_of_file(self, path: str) -> FileKind | None:
        return "native" if path.endswith(SUFFIXES) else None
