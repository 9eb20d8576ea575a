"""`Index` with the questions that an editor asks. These are no part of the public API."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from indexer.api import Index
from indexer.api.access import Filters
from indexer.api.pulse import version_of
from indexer.daemon import catch_up
from indexer.progress import Progress
from indexer.query.completeness import stale_sources
from indexer.query.editing import margins, navigation
from indexer.query.editing.answers import Cursor, Finding, Found, Item, Span, Spot, Usage
from indexer.query.editing.texts import Texts
from indexer.query.places import note_lines
from indexer.query.snapshot import Snapshot
from indexer.sync.changes import content_hash_of
from indexer.vocabulary import Confidence

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Buffers = Mapping[str, str]  # The text of each open file, by its path.


class _Behind(Exception):
    """A file of the answer has been saved since it was indexed."""


class EditorIndex(Index):
    """It scans the disk only when asked to, or when a file that an answer needs has changed.

    A scan of a large workspace takes longer than an editor's user would wait.
    """

    def __init__(
        self, root: Path, database: Path | None, min_confidence: Confidence, progress: Progress
    ) -> None:
        super().__init__(root, database=database, auto_update=False)
        self._filters = Filters(min_confidence)
        self._progress = progress
        self._staleness: str | None = None
        self._version: str | None = None
        self._usages: dict[int, Usage] = {}  # Those of that version.

    @property
    def is_stale(self) -> bool:
        """The last attempt to catch up failed."""
        return self._staleness is not None

    def catch_up(self) -> None:
        """Include every save made so far."""
        self._staleness = catch_up(self._access.root_to_index(), self.database, self._progress)
        self._usages.clear()

    def items_at(self, buffers: Buffers, cursor: Cursor) -> Found[Item]:
        return self._find(buffers, navigation.items_at, cursor)

    def incoming(self, buffers: Buffers, symbol: str) -> Found[Item]:
        return self._find(buffers, navigation.incoming, symbol)

    def outgoing(self, buffers: Buffers, symbol: str) -> Found[Item]:
        return self._find(buffers, navigation.outgoing, symbol)

    def related(self, buffers: Buffers, symbol: str, upwards: bool) -> Found[Item]:
        return self._find(buffers, navigation.related, symbol, upwards)

    def implementations(self, buffers: Buffers, cursor: Cursor) -> Found[Spot]:
        return self._find(buffers, navigation.implementations, cursor)

    def uses(self, buffers: Buffers, cursor: Cursor, with_definition: bool) -> Found[Spot]:
        return self._find(buffers, navigation.references, cursor, with_definition)

    def symbols(self, buffers: Buffers, words: str) -> Found[Item]:
        return self._find(buffers, navigation.symbols, words)

    def usages(self, buffers: Buffers, path: str) -> Found[tuple[Span, Usage]]:
        if (version := version_of(self.root, self.database)) != self._version:
            self._version, self._usages = version, {}
        return self._find(buffers, margins.usages, path, self._usages)

    def users(self, buffers: Buffers, symbol: str, tests: bool) -> Found[Item]:
        return self._find(buffers, margins.users, symbol, tests)

    def dead_names(
        self, buffers: Buffers, path: str, findings: Sequence[Finding]
    ) -> Found[tuple[Span, Finding]]:
        return self._find(buffers, margins.dead_names, path, findings)

    def _find(
        self,
        buffers: Buffers,
        question: Callable[[Snapshot, Texts, *Arguments], Found[T]],
        *arguments: *Arguments,
    ) -> Found[T]:
        def ask(snapshot: Snapshot, may_be_behind: bool) -> Found[T]:
            if self._staleness:
                snapshot.notice(self._staleness)
            texts = Texts(snapshot, buffers)
            answer = question(snapshot, texts, *arguments)
            note_lines(snapshot, texts.placed)
            if not may_be_behind:
                if stale_sources(snapshot, content_hash_of):
                    raise _Behind
                snapshot.sources_read.clear()  # They need no second check.
            return replace(answer, is_stale=self.is_stale)

        try:
            return self._ask(self._filters, ask, False)
        except _Behind:
            self.catch_up()
            return self._ask(self._filters, ask, True)
