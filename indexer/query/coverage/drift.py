"""What has changed in the source since a record was made."""

import json
from collections import defaultdict

from indexer.languages.outline import Outline
from indexer.query.coverage.outlines import Key, Outlines
from indexer.query.snapshot import Chunk, Snapshot
from indexer.store.observed import Record
from indexer.store.rows import ObservedDefinition


class Drift:
    def __init__(self, snapshot: Snapshot, record: Record) -> None:
        self._files = files = Outlines(snapshot)
        self.recorded: dict[Chunk, ObservedDefinition] = {}  # Those that are still there.
        self.edited: list[Chunk] = []  # Or new.
        self.redeclared: set[Chunk] = set()  # Their headers were edited.
        # A module, a name that means something else there, and whether that name is new.
        self.rebound: list[tuple[Chunk, str, bool]] = []
        self._rows: dict[Key, ObservedDefinition] = {
            (row.path, row.qualified_name, row.ordinal): row for row in record.definitions
        }
        before = {row.path: row for row in record.files}
        for path, module in files.modules.items():
            for chunk in files.chunks[path]:
                if row := self._rows.pop(files.key(chunk), None):
                    self.recorded[chunk] = row
            if path not in before or before[path].content_hash != files.hashes[path]:
                bindings = json.loads(before[path].bindings) if path in before else {}
                self._compare(module, files.of(path), bindings)
        self.removed = list(self._rows.values())

    def __len__(self) -> int:
        return len({*self.edited, *(module for module, _, _ in self.rebound)}) + len(self.removed)

    def scopes_of_removed(self) -> list[tuple[ObservedDefinition, list[Chunk]]]:
        """Each removed definition, with the class, function or module that it was in, if left."""
        by_name = defaultdict(list)
        for chunk in self.recorded:
            by_name[chunk.path, "" if chunk.parent_id is None else chunk.qualified_name].append(
                chunk
            )
        return [
            (row, by_name[row.path, row.qualified_name.rpartition(".")[0]]) for row in self.removed
        ]

    def _compare(self, module: Chunk, outline: Outline, bindings: dict[str, str]) -> None:
        for chunk in self._files.chunks[module.path]:
            part, row = outline.parts[chunk.id], self.recorded.get(chunk)
            if row is None or (row.header, row.body) != (part.header, part.body):
                self.edited.append(chunk)
            if row and row.header != part.header:
                self.redeclared.add(chunk)
        names = {name for name, _ in bindings.items() ^ outline.bindings.items()}
        self.rebound += [(module, name, name not in bindings) for name in sorted(names)]
