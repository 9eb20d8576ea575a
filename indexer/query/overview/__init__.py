"""A folder at a glance: its parts, their dependencies and cycles, its hot spots and ways in."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from heapq import nlargest
from typing import get_args

from indexer.query.answers.structure import (
    Dependency,
    Graph,
    HotSpot,
    Overview,
    Part,
    WayIn,
    WayInKind,
)
from indexer.query.completeness import rely_on_all_files, rely_on_files
from indexer.query.ids import id_list
from indexer.query.overview.dependencies import Dependencies, Ties
from indexer.query.overview.folders import (
    File,
    common_folder,
    divide,
    divide_workspace,
    find_place,
    is_within,
    source_files,
    step_towards,
)
from indexer.query.paging import Page
from indexer.query.snapshot import Snapshot, as_symbol
from indexer.query.triggers import LISTED_TRIGGERS
from indexer.query.wording import count

_MAX_HOT_SPOTS = 100


def overview(snapshot: Snapshot, path: str | None, page: Page) -> Overview:
    place = "" if path is None else find_place(snapshot, path)
    survey = _Survey(snapshot, place, is_opened=path is None)
    dependencies, cycles = survey.between.all(), survey.between.cycles(page)
    uses, used_by = survey.with_the_rest()
    # The routes and helpers of tests would crowd out those of the code that they test.
    product = [file for file in survey.files if not file.is_test] or survey.files
    hot_spots, ways_in = _hot_spots(snapshot, survey.ties, product), _ways_in(snapshot, product)
    lists: dict[str, Collection[object]] = {
        "parts": survey.parts,
        "dependencies": dependencies,
        "uses": uses,
        "used_by": used_by,
        "cycles": cycles,
        "hot_spots": hot_spots,
        "ways_in": ways_in,
    }
    return Overview(
        whole=survey.part(place, survey.files),
        parts=page.of(survey.parts),
        dependencies=page.of(dependencies),
        uses=page.of(uses),
        used_by=page.of(used_by),
        cycles=page.of(cycles),
        hot_spots=page.of(hot_spots),
        ways_in=page.of(ways_in),
        ways_in_by_kind=dict(Counter(one.kind for one in ways_in)),
        totals={name: len(items) for name, items in lists.items()},
        next_offset=page.next_offset(*lists.values()),
    )


def with_parts(snapshot: Snapshot, graph: Graph, folder: str, page: Page) -> Graph:
    survey = _Survey(snapshot, folder, is_opened=False)
    parts = page.of(survey.parts)
    if len(parts) < len(survey.parts):
        snapshot.notice(
            f"Drew the largest {len(parts):,} of {len(survey.parts):,} parts. Raise --limit, "
            "or name one of them."
        )
    drawn = {part.path for part in parts}
    dependencies = (one for one in survey.between.all() if drawn.issuperset((one.user, one.used)))
    total = graph.total or len(survey.parts)
    return replace(graph, total=total, parts=parts, dependencies=tuple(dependencies))


class _Survey:
    """A folder or a file, divided into its parts."""

    def __init__(self, snapshot: Snapshot, place: str, *, is_opened: bool) -> None:
        self._place = place
        self._everywhere = source_files(snapshot)
        self.files = [file for file in self._everywhere if is_within(file.path, place)]
        self.ties = Ties(snapshot, self._everywhere)
        self._cycles = self.ties.cycles_by_folder()
        below = [file for file in self.files if file.path != place]
        divided = divide_workspace(below) if is_opened else divide(place, below)
        self.parts = sorted(
            (self.part(path, files) for path, files in divided.items()),
            key=lambda part: (part.is_test, -part.lines, part.path),
        )
        part_of = {file.path: path for path, files in divided.items() for file in files}
        self.between = Dependencies(self.ties, part_of)
        rely_on_all_files(snapshot)
        rely_on_files(snapshot, (file.path for file in self.files))  # In whatever language.
        if not self.files and (asked := snapshot.families.asked):
            outside_tests = "" if snapshot.tests else " outside tests"
            snapshot.notice(f"It holds no {' or '.join(asked)} files{outside_tests}.")
        elif not self.files and not snapshot.tests:
            snapshot.notice("It holds only test files, which --no-tests leaves out.")
        _note_unknown_imports(snapshot, self.files)

    def part(self, path: str, files: list[File]) -> Part:
        return Part(
            path,
            "file" if files and files[0].path == path else "folder",
            len(files),
            sum(file.definitions for file in files),
            sum(file.lines for file in files),
            bool(files) and all(file.is_test for file in files),
            sum(number for folder, number in self._cycles.items() if is_within(folder, path)),
        )

    def with_the_rest(self) -> tuple[list[Dependency], list[Dependency]]:
        """What the whole uses and what uses it: the widest parts that do not hold it."""
        place = self._place
        part_of = {
            file.path: place
            if is_within(file.path, place)
            else step_towards(common_folder((place, file.path)), file.path)
            for file in self._everywhere
        }
        found = Dependencies(self.ties, part_of, lambda pair: place in pair).all()
        return [d for d in found if d.user == place], [d for d in found if d.used == place]


def _note_unknown_imports(snapshot: Snapshot, files: list[File]) -> None:
    is_old = snapshot.value("SELECT 1 FROM files WHERE status = 'legacy' LIMIT 1")
    if is_old or not snapshot.has_newer_tables:
        snapshot.notice("An old index holds no imports, so dependencies and cycles are missing.")
        return
    rows = snapshot.rows(
        f"""
        SELECT DISTINCT f.path, i.line FROM imports i JOIN files f ON f.id = i.file_id
        WHERE i.imported_id IS NULL AND i.outside_name IS NULL
            AND f.id IN {id_list(file.id for file in files)}
        ORDER BY f.is_test, f.path, i.line
        """
    )
    if rows:
        snapshot.notice(
            f"Left out: {count(len(rows), 'import')} whose file was not found, as at "
            f"{rows[0][0]}:{rows[0][1]}."
        )


def _hot_spots(snapshot: Snapshot, ties: Ties, files: list[File]) -> list[HotSpot]:
    wanted = {file.id for file in files}
    users: Mapping[bool, Counter[int]] = {False: Counter(), True: Counter()}
    for use in ties.uses:
        if use.used.id in wanted:
            users[use.user.is_test][use.definition_id] += 1
    counts = {one: (users[False][one], users[True][one]) for one in {*users[False], *users[True]}}
    # Ids depend on the edit history, so all that tie for the last place are read.
    least = min(nlargest(_MAX_HOT_SPOTS, counts.values()), default=(0, 0))
    chunks = snapshot.chunks(f"c.id IN {id_list(one for one in counts if counts[one] >= least)}")
    chunks.sort(key=lambda chunk: counts[chunk.id], reverse=True)
    return [HotSpot(as_symbol(chunk), *counts[chunk.id]) for chunk in chunks[:_MAX_HOT_SPOTS]]


def _ways_in(snapshot: Snapshot, files: list[File]) -> list[WayIn]:
    ids = id_list(file.id for file in files)
    scripts = {
        module.path: module
        for module in snapshot.modules(f"f.id IN {ids}")
        if snapshot.conventions(module).is_script(module)
    }
    for main in snapshot.chunks(f"c.name = 'main' AND c.kind = 'function' AND +f.id IN {ids}"):
        role = snapshot.conventions(main).role(main)
        if role and role.category == "script":
            scripts[main.path] = main
    found = [WayIn("script", path, as_symbol(chunk)) for path, chunk in scripts.items()]
    sql = f"SELECT 'export', name, definition_id FROM exports WHERE file_id IN {ids}"
    if snapshot.has_newer_tables:
        # A route that a test declares is no way into the product, wherever its view lies.
        # Nor is a test's override of the product's view.
        sql += f"""
            UNION SELECT t.kind, t.name, t.definition_id FROM {LISTED_TRIGGERS} t
            JOIN chunks c ON c.id = t.definition_id JOIN files f ON f.id = t.file_id
            JOIN files home ON home.id = c.file_id
            WHERE f.id IN {ids} AND (f.is_test OR NOT home.is_test)
                OR home.id IN {ids} AND NOT f.is_test
        """
    rows = set(snapshot.rows(sql))
    snapshot.load(row_id for _, _, row_id in rows)
    found += (WayIn(kind, name, as_symbol(snapshot.chunk(row_id))) for kind, name, row_id in rows)
    kinds = get_args(WayInKind)
    return sorted(found, key=lambda one: (kinds.index(one.kind), one.name, one.symbol.chunk_id))
