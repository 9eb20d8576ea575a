"""Tell which tests the contexts of coverage data stand for.

pytest-cov writes `tests/test_cart.py::test_total[2]|run`, and likewise `|setup` and `|teardown`.
`dynamic_context = test_function` writes `tests.test_cart.test_total`. Either may follow a static
context and a bar.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from indexer.languages.conventions import Chunk, Test
from indexer.paths import folders_above, join
from indexer.query.snapshot import Snapshot

_NODE_ID = re.compile(r"(?s)(?:[^|:]*\|)*?([^|]+?)::([^\[]*)(\[.*)?\|(setup|run|teardown)")


class Context(NamedTuple):
    tests: tuple[Test, ...]  # Several if they inherit one function, and the context names that.
    case: str | None = None  # The parameters, or "". None if the context does not tell.
    is_setup: bool = False  # Or teardown.


def function_of(test: Test) -> Chunk | None:
    name = test.id.rpartition("::")[2]
    return next((one for one in test.starts if one.name == name and one.kind != "class"), None)


def match_contexts(
    snapshot: Snapshot, names: Iterable[str], tests: Sequence[Test]
) -> dict[str, Context]:
    """Those that name a test. One that the index does not know gets a Test without starts."""
    matches = {name: _NODE_ID.fullmatch(name) for name in names}
    by_id = {test.id: test for test in tests}
    paths = _test_paths(snapshot, {match[1] for match in matches.values() if match})
    by_function = _by_function(tests)
    found = {}
    for name, match in matches.items():
        if match is None:
            if named := by_function.get(name.rpartition("|")[2]):
                found[name] = Context(tuple(named))
        elif path := paths.get(match[1]):
            test_id = f"{path}::{match[2]}"
            test = by_id.get(test_id) or Test(test_id, path, (), is_sure=False)
            found[name] = Context((test,), match[3] or "", match[4] != "run")
    return found


def _test_paths(snapshot: Snapshot, written: set[str]) -> dict[str, str]:
    """An id's path starts at the runner's root, which may lie above or below the workspace's."""
    own = set(snapshot.column("SELECT path FROM files"))
    if written <= own:
        return {path: path for path in written}
    folders = sorted({""}.union(*map(folders_above, own)))
    above = sorted({folder for path in written for folder in folders_above(path)})
    moves = [("", folder) for folder in folders] + [(f"{folder}/", "") for folder in above]

    def moved(path: str, move: tuple[str, str]) -> str:
        return join(move[1], path.removeprefix(move[0]))

    fits = Counter({move: sum(moved(path, move) in own for path in written) for move in moves})
    best = fits.most_common(1)[0][0]
    found = {path: moved(path, best) for path in written}
    # A test may also lie in a file that is not indexed, as a doctest does.
    return {
        path: new
        for path, new in found.items()
        if new in own or (snapshot.root and _is_inside(new) and (snapshot.root / new).is_file())
    }


def _is_inside(path: str) -> bool:
    return not path.startswith("/") and ".." not in path.split("/")


def _by_function(tests: Sequence[Test]) -> dict[str, list[Test]]:
    """A runner may import a file from any folder above it, so it may have any of these names."""
    found = defaultdict(list)
    for test in tests:
        if function := function_of(test):
            words = function.path.rpartition(".")[0].split("/")
            for start in range(len(words)):
                found[".".join([*words[start:], function.qualified_name])].append(test)
    return found
