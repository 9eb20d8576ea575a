"""Where only running a module would tell which tests it holds."""

from __future__ import annotations

import re
from functools import cache

from indexer.languages.python.conventions.collection.namespaces import (
    MAX_DEPTH,
    Definition,
    Expression,
    Namespaces,
    Source,
    Thing,
)
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Operation
from indexer.languages.python.facts.nodes import ABSENT, Ref

# The outside decorators that leave a test where it is, under its name.
_KEEPING = re.compile(
    r"(pytest|unittest|mock|functools|contextlib|typing|abc|hypothesis|freezegun|time_machine"
    r"|responses|respx|httpretty|requests_mock|moto|vcr|flaky|allure|asgiref|django)\."
    r"|builtins\.(static|class)method$"
)
_WRAPPING = ("functools.partial", "functools.partialmethod", "builtins.staticmethod")
_BINDING = frozenset(("setattr", "delattr", "globals", "locals", "vars", "exec", "new_class"))
_INJECTING = frozenset(("scenarios", "_getframe", "currentframe"))  # They reach their caller.
_PLAIN_METACLASSES = ("abc.ABCMeta", "builtins.type")
_SUITE = re.compile(r"\.(tests|test_\w+)(\.|$)")


class Doubts:
    def __init__(self, names: Namespaces) -> None:
        self._names = names
        self.makes_tests = cache(self._makes_tests)
        self.sets_flags = cache(self._sets_flags)
        self.may_skip = cache(self._may_skip)
        self._module_skips = cache(self._read_module_skips)
        self._function_skips = cache(self._read_function_skips)
        self._test_imports = cache(self._read_test_imports)
        self._called = cache(self._read_called)
        self._binds = cache(self._function_binds)
        self._keeps = cache(self._decorator_keeps)

    def _makes_tests(self, source: Source) -> bool:
        """Whether importing it may add or remove tests, other than by `def` and `class`."""
        if any(type(one) is str and is_in_suite(one) for one in self._names.stars(source)):
            return True
        return any(
            _binds(one)
            or (one.action in ("write", "erase") and one.name.lower().startswith("test"))
            for one in source.on_import
        ) or any(map(self._binds, self._called(source)))

    def _sets_flags(self, source: Source) -> bool:
        return any(one.action == "write" and one.name == "__test__" for one in source.on_import)

    def _read_called(self, source: Source) -> list[Definition]:
        """The functions that importing it calls."""
        calls = (one for one in source.on_import if one.action == "call")
        callees = dict.fromkeys(f for one in calls for f in self._names.callees(source, one.ref))
        return [one for one in callees if type(one) is Definition and one.is_function]

    def _function_binds(self, function: Definition) -> bool:
        """The product's own functions set attributes for reasons of their own."""
        is_for_tests = function.source.module.is_test or "test" in function.key.lower()
        return is_for_tests and any(_binds(one) for one in function.operations())

    def _may_skip(self, source: Source) -> bool:
        """Whether importing it may skip it as a whole. pytest then finds none of its ids."""
        pending = [source]
        for one in pending:
            if self._module_skips(one):
                return True
            pending += [other for other in self._test_imports(one) if other not in pending]
        return False

    def _read_test_imports(self, source: Source) -> list[Source]:
        """The test files that its top level imports, or takes a definition from."""
        names = [one.imported for one in source.facts.imports if one.runs == "on_import"]
        modules = dict.fromkeys(nodes.Import(one.module, one.level, "") for one in names)
        bound = (self._names.imported(source, node) for node in (*modules, *names))
        found = dict.fromkeys(one.source for some in bound for one in some.definitions())
        return [one for one in found if one.module.is_test]

    def _read_module_skips(self, source: Source) -> bool:
        own, called = source.on_import, self._called(source)
        return any(_is_skip(source, one) for one in own) or any(map(self._function_skips, called))

    def _read_function_skips(self, function: Definition) -> bool:
        # The functions that a helper defines are wrappers, which run with their tests.
        source = function.source
        return any(_is_skip(source, one) for one in source.operations([function.key]))

    def is_left_alone(self, definition: Definition) -> bool:
        """Whether its decorators and metaclass surely leave it as it is written."""
        source, scope = definition.source, definition.scope
        if not scope.decorators and scope.metaclass == ABSENT:
            return True
        metaclasses = self._names.resolve(source, scope.metaclass).things
        return all(one in _PLAIN_METACLASSES for one in metaclasses) and all(
            self._keeps(one) for ref in scope.decorators for one in self._names.callees(source, ref)
        )

    def _decorator_keeps(self, decorator: Thing) -> bool:
        if isinstance(decorator, str):
            return bool(_KEEPING.match(decorator))
        if isinstance(decorator, Expression):  # Such as `pytest.mark.skipif(...).with_args`.
            return False
        if decorator.is_class:
            bases = self._names.index.hierarchy.outside_bases(decorator.chunk)
            return any(base.startswith(("django.test.", "contextlib.")) for base in bases)
        changes = any(_binds(one) for one in decorator.operations())
        return decorator.is_function and decorator.scope.returns != ABSENT and not changes

    def may_be_callable(self, thing: Thing, depth: int = 0) -> bool:
        """Whether a variable that is named as a test may hold a function or a class."""
        if isinstance(thing, str):
            return is_in_suite(thing) or thing in _WRAPPING
        if isinstance(thing, Definition):
            return thing.is_function or thing.is_class
        node, source = thing.node, thing.source
        if type(node) is nodes.Attribute:
            return node.name.endswith("TestCase")  # As a state machine of Hypothesis has.
        if type(node) is not nodes.Call:
            return type(node) in (nodes.Argument, nodes.Subscript, nodes.Unpacked)
        if depth > MAX_DEPTH // 3:
            return True
        for callee in self._names.callees(source, node.callee):
            if isinstance(callee, Definition):
                returned = callee.scope.returns if callee.is_function else ABSENT
                if self._any_callable(callee.source, returned, depth):
                    return True
            elif callee in _WRAPPING or (callee == "builtins.type" and len(node.arguments) == 3):
                return True
        given = (one for ref in node.arguments for one in self._names.resolve(source, ref).things)
        return any(type(one) is Definition and one.is_function for one in given)

    def _any_callable(self, source: Source, ref: Ref, depth: int) -> bool:
        things = self._names.resolve(source, ref).things
        return any(self.may_be_callable(one, depth + 1) for one in things)


def is_in_suite(outside_name: str) -> bool:
    """Whether it comes from another package's tests, and so may be one."""
    return bool(_SUITE.search(outside_name))


def _binds(operation: Operation) -> bool:
    if operation.action == "call":
        is_builtin = operation.name in _BINDING and operation.spelling == "name"
        return is_builtin or operation.name in _INJECTING
    return operation.action == "write" and operation.name == "__test__"


def _is_skip(source: Source, operation: Operation) -> bool:
    node = source.facts.nodes[operation.ref]
    if type(node) is nodes.Call and "allow_module_level" in dict(node.keywords):
        return True
    return operation.name in ("importorskip", "SkipTest")
