"""What each file takes from the others, summed for any division of the files into parts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple, get_args

from indexer.paths import parent
from indexer.query.answers.structure import Cycle, Dependency, Import
from indexer.query.completeness import rely_on_newer_tables
from indexer.query.overview.cycles import Pair, knots, loops
from indexer.query.overview.folders import File, common_folder, step_towards
from indexer.query.paging import Page
from indexer.query.snapshot import Snapshot
from indexer.vocabulary import ImportTime

_ORDER = {runs: at for at, runs in enumerate(get_args(ImportTime))}
# Code depends on what it names: the class that it constructs, or the declared method that it
# dispatches through. An override or a callback is handed to it, so there it is depended on.
# Only an import gives a definition another name, and only by one can other code name a test's.
_USES = """
    SELECT s.file_id, coalesce(r.via_id, r.callee_id) AS used, c.file_id,
        count(DISTINCT CASE WHEN s.syntax != 'reference' THEN s.id END),
        max(r.confidence = 'certain'), max(r.evidence = 'import')
    FROM resolutions r CROSS JOIN call_sites s ON s.id = r.site_id
    CROSS JOIN chunks c ON c.id = used
    WHERE s.syntax IN ('call', 'reference', 'decorator', 'raise') AND {accepted}
        AND c.file_id != s.file_id AND c.kind != 'lambda'
        AND (c.name = s.name OR r.confidence = 'certain' AND r.evidence = 'import')
        AND (r.reason != 'interface_implementation' OR r.via_id IS NOT NULL)
    GROUP BY 1, 2
"""


class Use(NamedTuple):
    """One file's calls of, or references to, a definition in another."""

    user: File
    definition_id: int
    used: File
    calls: int
    is_certain: bool


class Ties:
    """The imports and uses between the given files."""

    def __init__(self, snapshot: Snapshot, files: Iterable[File]) -> None:
        by_id = {file.id: file for file in files}
        sql = "SELECT DISTINCT file_id, line, imported_id, runs FROM imports"
        self.imports: list[tuple[Import, ImportTime]] = [
            (Import(by_id[user].path, line, by_id[used].path), runs)
            for user, line, used, runs in (
                snapshot.rows(sql) if rely_on_newer_tables(snapshot) else ()
            )
            if user != used and user in by_id and used in by_id
        ]
        sql = _USES.format(accepted=snapshot.accepted_sql())
        self.uses = [
            Use(by_id[user], definition_id, by_id[used], calls, is_certain)
            for user, definition_id, used, calls, is_certain, is_imported in snapshot.rows(sql)
            if user in by_id and used in by_id
            if is_imported or by_id[user].is_test or not by_id[used].is_test
        ]

    def cycles_by_folder(self) -> dict[str, int]:
        """How many cycles run on import between each folder's own parts."""
        pairs: dict[str, set[Pair]] = defaultdict(set)
        folder_of = cache(common_folder)  # Far fewer folders than files import each other.
        for user, used in {(i.path, i.imported) for i, runs in self.imports if runs == "on_import"}:
            folder = folder_of((f"{parent(user)}/", f"{parent(used)}/"))
            pairs[folder].add((step_towards(folder, user), step_towards(folder, used)))
        return {folder: len(found) for folder in pairs if (found := knots(pairs[folder]))}


class Dependencies:
    """Those between parts. `part_of` has the part of each file that counts."""

    def __init__(
        self, ties: Ties, part_of: Mapping[str, str], counts: Callable[[Pair], bool] = bool
    ) -> None:
        def pair_of(user: str, used: str) -> Pair | None:
            if user not in part_of or used not in part_of or part_of[user] == part_of[used]:
                return None
            return pair if counts(pair := (part_of[user], part_of[used])) else None

        self._imports: dict[ImportTime, dict[Pair, list[Import]]] = {
            runs: {} for runs in get_args(ImportTime)
        }
        for one, runs in ties.imports:
            if pair := pair_of(one.path, one.imported):
                self._imports[runs].setdefault(pair, []).append(one)
        self._lines = {
            runs: {pair: len({(one.path, one.line) for one in own[pair]}) for pair in own}
            for runs, own in self._imports.items()
        }
        self._calls: Counter[Pair] = Counter()
        # A less sure call with no import beside it is mostly one of an object that was passed in.
        self._pairs = set[Pair]().union(*self._lines.values())
        for use in ties.uses:
            if use.calls and (pair := pair_of(use.user.path, use.used.path)):
                self._calls[pair] += use.calls
                if use.is_certain:
                    self._pairs.add(pair)
        self._loops = list(loops(self._lines))

    def all(self) -> list[Dependency]:
        """Strongest first."""
        closing = {pair for loop in self._loops for pair in loop.closing}
        found = [
            Dependency(
                *pair,
                self._lines["on_import"].get(pair, 0),
                self._lines["later"].get(pair, 0),
                self._lines["typing"].get(pair, 0),
                self._calls[pair],
                self._cycle_of(pair),
                pair in closing,
            )
            for pair in self._pairs
        ]
        return sorted(found, key=_strongest_first)

    def cycles(self, page: Page) -> list[Cycle]:
        found = []
        for parts, runs, closing in self._loops:
            # The weakest ties come first: they are the easiest to undo.
            pairs = sorted(closing, key=lambda pair: (self._lines[runs][pair], pair))
            lines = [
                one
                for pair in pairs
                for one in sorted(
                    self._imports[runs][pair], key=lambda one: (one.path, one.line, one.imported)
                )
            ]
            found.append(Cycle(tuple(sorted(parts)), runs, tuple(lines[: page.size]), len(lines)))
        return found

    def _cycle_of(self, pair: Pair) -> ImportTime | None:
        is_imported = False
        for runs, lines in self._lines.items():
            is_imported = is_imported or pair in lines
            if is_imported and any(
                loop.parts.issuperset(pair) and _ORDER[loop.runs] <= _ORDER[runs]
                for loop in self._loops
            ):
                return runs
        return None


def _strongest_first(one: Dependency) -> tuple[int, int, int, int, str, str]:
    return -one.imports, -one.later_imports, -one.typing_imports, -one.calls, one.user, one.used
