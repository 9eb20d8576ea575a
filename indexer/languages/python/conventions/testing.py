"""The names by which runners find tests and their hooks."""

from functools import cache

from indexer.languages.conventions import Chunk, IndexView
from indexer.languages.python.pytest_settings import FILES, Settings, matches_name, read_settings
from indexer.paths import folders_above, join

_HOOKS = frozenset(
    f"{verb}{scope}"
    for verb in ("setUp", "tearDown")
    for scope in ("", "Class", "Module", "TestData")
) | {"asyncSetUp", "asyncTearDown", "load_tests"}


class SettingsReader:
    """pytest's settings in the workspace's folders."""

    def __init__(self, index: IndexView) -> None:
        self._index = index
        self.at = cache(self._read)
        self.functions_in = cache(self._read_functions)

    def _read_functions(self, path: str) -> tuple[str, ...]:
        """The patterns for the names of tests, of all the settings above a file."""
        settings = filter(None, map(self.at, folders_above(path)))
        return tuple(pattern for one in settings for pattern in one.python_functions)

    def _read(self, folder: str) -> Settings | None:
        present = {name for name in FILES if self._index.is_file(join(folder, name))}
        return read_settings(lambda n: self._index.read(join(folder, n)) if n in present else None)


def is_named_as_test(index: IndexView, chunk: Chunk) -> bool:
    if chunk.kind not in ("function", "method"):
        return False
    if chunk.name.startswith(("test", "runTest")):
        return True
    return chunk.is_test and matches_name(
        chunk.name, index.once(SettingsReader).functions_in(chunk.path)
    )


def is_named_as_hook(chunk: Chunk) -> bool:
    return chunk.name in _HOOKS
