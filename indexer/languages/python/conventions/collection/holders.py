"""Which modules to collect, if only the tests that start in some definitions are wanted.

Those definitions are unused, so no code names them. Only an import or a subclass can bring one
into another module.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from indexer.languages.conventions import Chunk, IndexView


def modules_to_collect(
    index: IndexView,
    chunks: Sequence[Chunk],
    text_of: Callable[[str], str],
    has_plugins: Callable[[], bool],
) -> set[str] | None:
    """Their paths, or None if any test may start in one of the chunks.

    `has_plugins` tells whether settings or packaging name one of the workspace's modules as one.
    """
    modules = {one.path: one for one in index.modules("")}
    hooks, others = [], []
    for chunk in chunks:
        conventions = index.conventions(chunk)
        if conventions.is_fixture(chunk):
            return None  # Which fixtures run depends on what all tests request.
        if chunk.kind == "function" and conventions.is_test_hook(chunk):
            hooks.append(chunk)
        elif chunk.kind != "method" or conventions.is_run_by_tests(chunk):
            others.append(chunk)
    with_hooks = _holding(index, modules, hooks, text_of)
    # The hooks of a conftest, a package or a plugin serve the tests of other modules.
    if with_hooks and (
        any(path.endswith(("conftest.py", "__init__.py")) for path in with_hooks)
        or any("pytest_plugins" in text_of(path) for path in modules)
        or has_plugins()
    ):
        return None
    return with_hooks | _holding(index, modules, others, text_of)


def _holding(
    index: IndexView,
    modules: dict[str, Chunk],
    chunks: list[Chunk],
    text_of: Callable[[str], str],
) -> set[str]:
    """The paths of the modules that may bind one of the chunks."""
    pending = [binding for chunk in chunks for binding in _ways_to(index, chunk)]
    found = set()
    while pending:
        if (binding := pending.pop()) in found:
            continue
        found.add(binding)
        path, name = binding
        for importer in filter(modules.__contains__, index.importers(modules[path])):
            text = text_of(importer)
            if name in text:
                aliases = re.findall(rf"{re.escape(name)}[\s\\]+as[\s\\]+(\w+)", text)
                pending += ((importer, one) for one in (name, *aliases))
            elif re.search(r"import[\s\\]*\*", text):
                pending.append((importer, name))
    return {path for path, _ in found}


def _ways_to(index: IndexView, chunk: Chunk) -> Iterator[tuple[str, str]]:
    """The path and name of each top-level definition that is the chunk, holds or inherits it."""
    found = {chunk}
    pending = [chunk]
    for one in pending:
        parent = index.parent(one)
        if parent and parent.kind == "class":
            heirs = [heir for heir in index.hierarchy.family(parent) if heir not in found]
            found.update(heirs)
            pending += heirs
        else:
            yield one.path, one.qualified_name.partition(".")[0]
