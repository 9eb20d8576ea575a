"""The names by which `unittest` finds tests and their hooks. Other runners follow them."""

from indexer.languages.conventions import Chunk

_HOOKS = frozenset(
    f"{verb}{scope}"
    for verb in ("setUp", "tearDown")
    for scope in ("", "Class", "Module", "TestData")
) | {"asyncSetUp", "asyncTearDown", "load_tests"}


def is_named_as_test(chunk: Chunk) -> bool:
    return chunk.kind in ("function", "method") and chunk.name.startswith(("test", "runTest"))


def is_named_as_hook(chunk: Chunk) -> bool:
    return chunk.name in _HOOKS
