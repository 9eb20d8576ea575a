"""Choose tests from source alone, and widen the choice where the graph cannot bound a change."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from indexer.languages.conventions import Chunk, Test
from indexer.paths import folders_above
from indexer.query.answers.impact import Widening
from indexer.query.change import Change
from indexer.query.selection import nodes
from indexer.query.selection.constants import final_reads
from indexer.query.selection.reach import Reach, positions_in
from indexer.query.snapshot import Snapshot
from indexer.query.wording import count, some

EVERYTHING = ""  # As the path of a widening.


class Selection(NamedTuple):
    tests: list[Test]
    widened: list[Widening]  # Every test below their paths is among `tests`.


def all_tests(snapshot: Snapshot) -> list[Test]:
    snapshot.read_all_chunks()
    languages = snapshot.languages
    found = {test.id: test for one in languages for test in snapshot.conventions_of(one).tests()}
    return [found[test_id] for test_id in sorted(found)]


def select(
    snapshot: Snapshot,
    change: Change,
    sites: list[tuple[int, int]],
    reach_of: Callable[[Snapshot, Sequence[Test]], Reach] = Reach,
) -> Selection:
    """`sites` are further places that the change affects, each a chunk's id and a line."""
    tests = all_tests(snapshot)
    chunks, widened = change.changed + change.also_affected, list(change.widened)
    chosen = 0
    if tests and (chunks or change.variables or change.on_import or sites):
        reach = reach_of(snapshot, tests)
        places = [origin for site in sites for origin in reach.origins.of(*site)]
        is_run = (one for one in chunks if not _is_only_imported(snapshot, one))
        wanted = {reach.origins.used(one): _name(one) for one in is_run}
        for one in change.variables:
            if one.kind == "module":
                reads = (reach.origins.of(*read) for read in final_reads(snapshot, one))
                wanted = {origin.node: one.name for origins in reads for origin in origins} | wanted
            else:
                wanted[nodes.read(one.id)] = one.qualified_name
        wanted |= {nodes.imported(one.id): one.path for one in change.on_import}
        wanted |= {place.node: "a broken call" for place in places if place.node not in wanted}
        found = reach.of(wanted)
        chosen = found.tests
        by_name = {name: node for node, name in wanted.items()}
        names = [name for name, node in by_name.items() if node in found.on_import]
        widened += _on_import(tests, found.importing, names)
        is_product = not all(one.is_test for one in chunks + change.on_import)
        if is_product and (children := reach.of([nodes.effect("spawns")], among=~chosen).tests):
            starting = [test.id for test in _listed(tests, children)]
            why = f"{count(len(starting), 'test')} may run anything in a child process"
            widened.append(Widening((), f"{why}: {some(starting, 3)}."))
            chosen |= children
    paths = {path for one in widened for path in one.paths}
    files = {path for path in {test.path for test in tests} if is_below(path, paths)}
    picked = set(positions_in(chosen))
    return Selection([t for at, t in enumerate(tests) if at in picked or t.path in files], widened)


def _name(chunk: Chunk) -> str:
    return chunk.path if chunk.kind == "module" else chunk.qualified_name


def _is_only_imported(snapshot: Snapshot, chunk: Chunk) -> bool:
    conventions = snapshot.conventions(chunk)
    return conventions.runs_on_import(chunk) and not conventions.is_script(chunk)


def is_below(path: str, paths: set[str]) -> bool:
    return path in paths or not paths.isdisjoint(folders_above(path))


def _listed(tests: list[Test], bits: int) -> list[Test]:
    return [tests[position] for position in positions_in(bits)]


def _on_import(tests: list[Test], importing: int, names: list[str]) -> Iterator[Widening]:
    """Name whole files, since a failed import also fails the tests that are not known."""
    sizes = Counter(test.path for test in tests)
    reached = Counter(test.path for test in _listed(tests, importing))
    if files := tuple(path for path, size in sizes.items() if reached[path] == size):
        why = f"{some(names, 3)} may run on import, for {count(len(files), 'test file')}."
        yield Widening(files, why)
