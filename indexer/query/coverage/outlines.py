"""The outlines of the index's files, and the names under which a record keeps their chunks."""

from collections import defaultdict

from indexer.languages.outline import Outline, Part, digest
from indexer.query.disk import read_inside
from indexer.query.snapshot import Chunk, Snapshot

Key = tuple[str, str, int]  # A path, a qualified name, and an ordinal.


class Outlines:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._ordinals = dict(snapshot.rows("SELECT id, ordinal FROM chunks"))
        self.hashes: dict[str, str | None] = dict(
            snapshot.rows("SELECT path, content_hash FROM files")
        )
        self.chunks: dict[str, list[Chunk]] = defaultdict(list)
        for chunk in snapshot.chunks("c.kind != 'lambda'"):
            self.chunks[chunk.path].append(chunk)
        chunks = (chunk for listed in self.chunks.values() for chunk in listed)
        self.modules = {chunk.path: chunk for chunk in chunks if chunk.parent_id is None}

    def key(self, chunk: Chunk) -> Key:
        return chunk.path, chunk.qualified_name, self._ordinals[chunk.id]

    def of(self, path: str) -> Outline:
        """A file that has none counts as one piece: any edit to it changes all its chunks."""
        chunks, data = self.chunks[path], read_inside(self._snapshot.root, path) or b""
        self._snapshot.sources_read.add(path)
        whole = Part(digest(data), digest(data))
        outline = self._snapshot.conventions(chunks[0]).outline(chunks, data)
        return outline or Outline({chunk.id: whole for chunk in chunks}, {})
