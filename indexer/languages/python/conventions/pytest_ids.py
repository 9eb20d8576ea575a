"""Name, as pytest does, the tests that a definition is, or that it runs with."""

import posixpath
import re

from indexer.languages.conventions import Chunk, IndexView

# What a test runner calls around each test of a class or a module.
_HOOKS = frozenset(
    f"{verb}{scope}"
    for verbs, scopes in [
        (("setUp", "tearDown"), ("", "Class", "Module", "TestData")),
        (("asyncSetUp", "asyncTearDown"), ("",)),
        (("setup", "teardown"), ("", "_method", "_class", "_function", "_module")),
    ]
    for verb in verbs
    for scope in scopes
)


def is_hook(chunk: Chunk) -> bool:
    return chunk.name in _HOOKS or chunk.name.startswith("pytest_") or chunk.name == "load_tests"


def is_fixture(chunk: Chunk) -> bool:
    return any(name.endswith("fixture") for name in chunk.decorators)


def is_named_as_test(chunk: Chunk) -> bool:
    is_function = chunk.kind in ("function", "method")
    return is_function and chunk.name.startswith(("test", "runTest")) and not is_fixture(chunk)


def name_in(path: str, node_id: str) -> str | None:
    match = re.fullmatch(r"::([^\[]+)(?:\[.*\])?", node_id.removeprefix(path))
    return match[1].replace("::", ".") if match else None


class PytestIds:
    def __init__(self, index: IndexView) -> None:
        self._index = index
        self._hierarchy = index.hierarchy
        self._tests: dict[int, dict[str, Chunk]] = {}

    def affected_by(self, chunk: Chunk) -> list[str]:
        """The tests that run this chunk without any call that the index could hold."""
        parent = self._index.parent(chunk)
        if parent is None:
            return self._around_module(chunk) if chunk.is_test else []
        if parent.kind == "class" and is_named_as_test(chunk):
            # A mixin's test is collected once for each test class that inherits it.
            ids = (
                (f"{_node_id(cls)}::{chunk.name}", cls) for cls in self._hierarchy.family(parent)
            )
            return [node_id for node_id, cls in ids if self._tests_in(cls).get(node_id) == chunk]
        if parent.kind == "class" and is_hook(chunk):
            return self.of_class(parent)
        if parent.kind == "module" and is_named_as_test(chunk):
            return [_node_id(chunk)] if _node_id(chunk) in self._tests_in(parent) else []
        if parent.kind == "module" and chunk.is_test and is_hook(chunk):
            return self._around_module(parent)
        return []

    def of_class(self, cls: Chunk) -> list[str]:
        return [
            node_id for member in self._hierarchy.family(cls) for node_id in self._tests_in(member)
        ]

    def _around_module(self, module: Chunk) -> list[str]:
        modules = [module]
        if posixpath.basename(module.path) in ("conftest.py", "__init__.py"):
            modules = self._index.modules(posixpath.dirname(module.path))
        return [node_id for member in modules for node_id in self._tests_in(member)]

    def _tests_in(self, scope: Chunk) -> dict[str, Chunk]:
        """What pytest collects from a module or a class, by node id."""
        if scope.id not in self._tests:
            tests = self._tests[scope.id] = {}
            if not self._is_collected(scope):
                return tests
            if scope.kind == "module":
                members = self._index.children(scope)
            else:
                members = [group[-1] for group in self._hierarchy.members(scope).values()]
            for member in members:
                if is_named_as_test(member):
                    tests[f"{_node_id(scope)}::{member.name}"] = member
                elif member.kind == "class" and member.parent_id == scope.id:
                    tests |= self._tests_in(member)
        return self._tests[scope.id]

    def _is_collected(self, scope: Chunk) -> bool:
        parent = self._index.parent(scope)
        if parent is None:
            name = posixpath.basename(scope.path)
            is_named = name.startswith("test") or name.endswith(("_test.py", "_tests.py"))
            return scope.is_test and is_named and name.endswith(".py")
        if scope.kind != "class" or not self._is_collected(parent):
            return False
        if any(base.endswith("TestCase") for base in self._hierarchy.outside_bases(scope)):
            return True
        return scope.name.startswith("Test") and "__init__" not in self._hierarchy.members(scope)


def _node_id(chunk: Chunk) -> str:
    if chunk.kind == "module":
        return chunk.path
    return f"{chunk.path}::{chunk.qualified_name.replace('.', '::')}"
