"""What queries need to know of Python.

Every query imports this, so what only some questions need is imported when they ask.
"""

import re
from collections.abc import Callable, Collection, Container, Iterable, Sequence, Set
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal, TypeVar

from indexer.languages.conventions import (
    RUN_AROUND_TESTS,
    Chunk,
    Conventions,
    Hook,
    Line,
    Mention,
    OutsideEffect,
    PastedCall,
    Redirect,
    Role,
    RunnerArguments,
    Subject,
    Test,
)
from indexer.languages.python.conventions import (
    classes,
    effects,
    hooks,
    notebooks,
    removal,
    testing,
)
from indexer.languages.python.facts import c3
from indexer.languages.python.facts.known import CALLED_AS_CLASS
from indexer.languages.python.forms import form_of
from indexer.paths import folders_above, join
from indexer.vocabulary import ProjectKind, Runner

if TYPE_CHECKING:
    from indexer.languages.edits import Edits
    from indexer.languages.outline import Outline
    from indexer.languages.python.conventions.collection.collector import Collector
    from indexer.languages.python.resolve.frameworks.interface import Framework

T = TypeVar("T")

# Functions that Sphinx looks for in its configuration file.
_TOOL_HOOKS = {("conf.py", "setup"), ("conf.py", "linkcode_resolve")}
# What starts a thread or a process, or takes the tracer's place.
_UNMEASURED = (
    r"threading\.(Thread|Timer)\b|_thread\.start|multiprocessing\.|concurrent\.futures\.\w*Executor"
    r"|os\.fork|sys\.settrace$|(joblib|gevent|eventlet|greenlet)\."
)
# Methods that Django looks for on middleware and on any object, whatever their bases.
_LOOKED_UP = frozenset((
    "process_view", "process_exception", "process_template_response",
    "get_absolute_url", "natural_key", "get_by_natural_key",
))  # fmt: skip


class PythonConventions(Conventions):
    separators = (".",)
    builtins_prefix = "builtins."
    self_names = ("self", "cls")
    comment_starts = ("#",)
    why_exported = "exported by a package or by __all__"
    sees_construction = True

    @cached_property
    def _frameworks(self) -> list["Framework"]:
        from indexer.languages.python.conventions.frameworks import used_in

        return used_in(self.index)

    @cached_property
    def _runners(self) -> list["Framework"]:
        """Those with fixtures or hooks, which are asked about every definition in a test."""
        from indexer.languages.python.conventions.frameworks import having

        return having(self._frameworks, "is_fixture", "is_test_hook")

    @cached_property
    def _text(self) -> Callable[[str], str]:
        return cache(lambda path: self.source_text(path, self.index.read(path)))

    # Names

    def respell(self, name: str) -> str:
        return ".".join(name.rsplit(":", 1))  # Packaging writes `package.module:function`.

    def is_importable(self, chunk: Chunk) -> bool:
        return form_of(chunk.path) == "module"

    def name_in_test_id(self, path: str, test_id: str) -> str | None:
        from indexer.languages.python.conventions.frameworks import name_in_test_id

        return name_in_test_id(path, test_id)

    def names_once_removed(self, path: str, qualified_name: str) -> Iterable[str]:
        if not path.endswith(".py"):
            return ()
        # Any of its folders may have been the one from which it was imported.
        packages = path.removesuffix(".py").removesuffix("/__init__").split("/")
        return (".".join([*packages[start:], qualified_name]) for start in range(len(packages)))

    def aliased_names(self, source: str, alias: str) -> Iterable[str]:
        return re.findall(rf"(\w+)\s+as\s+{re.escape(alias)}\b", source)

    def third_party_imports(self) -> Iterable[str]:
        from msgspec import msgpack

        from indexer.languages.python.resolve.model.channels import PACKAGES

        return map(msgpack.decode, self.index.contributed(PACKAGES.at("").text))

    # Source

    def source_text(self, path: str, data: bytes) -> str:
        from indexer.languages.python.extract import typed_source

        return typed_source(data, form_of(path))

    def parsed_text(self, path: str, data: bytes) -> str:
        from indexer.languages.python.extract import decode_source

        return decode_source(data, form_of(path))

    def listing(self, chunk: Chunk, lines: list[str]) -> list[Line]:
        if chunk.kind == "module" and form_of(chunk.path) == "notebook":
            return notebooks.listing(self.index.read(chunk.path))
        return super().listing(chunk, lines)

    def explain_lines(self, path: str, lines: Collection[int]) -> str | None:
        if form_of(path) != "notebook":
            return None
        return notebooks.explain_lines(path, self.index.read(path), lines)

    def parse_call(self, text: str) -> PastedCall:
        from indexer.languages.python.conventions.pasted import parse_call

        return parse_call(text, super().parse_call)

    @cached_property
    def edits(self) -> "Edits":
        from indexer.languages.python.conventions.edits import PythonEdits

        return PythonEdits(self.index)

    def outline(self, chunks: list[Chunk], data: bytes) -> "Outline | None":
        from indexer.languages.python.extract.outline import outline

        path = chunks[0].path
        is_python = form_of(path) in ("module", "script")
        return outline(self.parsed_text(path, data), chunks) if is_python else None

    def escapes_measurement(self, outside_name: str) -> bool:
        return bool(re.match(_UNMEASURED, outside_name)) or (
            self.outside_effect(outside_name) == "spawns"
        )

    # Classes

    def is_setter(self, method: Chunk) -> bool:
        is_accessor = f"{method.name}.setter" in (method.decorators or "")
        return is_accessor or method.name in ("__set__", "__setattr__")

    def merge_ancestors(self, orders: Sequence[Sequence[T]]) -> list[T]:
        return c3.merge(orders)

    def is_constructor(self, chunk: Chunk) -> bool:
        return chunk.name in classes.CONSTRUCTORS

    def is_destructor(self, chunk: Chunk) -> bool:
        return chunk.name == "__del__"

    def is_called_as_class(self, method: Chunk) -> bool:
        return method.name in CALLED_AS_CLASS

    def construction(self, cls: Chunk, callee: Chunk) -> list[Chunk]:
        return classes.construction(self.index.hierarchy, cls, callee)

    def is_declaration(self, method: Chunk, cls: Chunk) -> bool:
        return "abstract" in method.traits or classes.is_protocol(self.index.hierarchy, cls)

    def can_override(self, method: Chunk) -> bool:
        return not method.name.startswith("__")

    def overrides(self, method: Chunk, inherited: Chunk) -> bool:
        return method.name == inherited.name and (
            self.can_override(method) or method.name.endswith("__")
        )

    def has_members(self, outside_base: str) -> bool:
        return outside_base not in classes.BARE_BASES

    # What runs with no call in the workspace

    def runs_on_import(self, chunk: Chunk) -> bool:
        return chunk.kind == "module"

    def is_special(self, chunk: Chunk) -> bool:
        return hooks.is_special(chunk)

    def active_decorators(self, chunk: Chunk) -> list[str]:
        return hooks.active_decorators(chunk)

    def outside_base_that_calls(self, cls: Chunk, name: str) -> str | None:
        return hooks.outside_base_that_calls(self.index.hierarchy, cls, name)

    def opaque_base(self, cls: Chunk) -> str | None:
        return hooks.opaque_base(self.index.hierarchy, cls)

    def hook(self, member: Chunk, cls: Chunk) -> Hook | None:
        # A base may construct its subclasses, or collect whatever a decorator has marked.
        is_found_by_name = not (self.is_constructor(member) or self.active_decorators(member))
        if member.kind != "method" or not self.index.knows_hooks(member):
            return super().hook(member, cls)
        if found := self.index.hook(member):
            return found._replace(base="an unknown base") if found.base == "?" else found
        return None if is_found_by_name else super().hook(member, cls)

    def unseen_caller(self, chunk: Chunk) -> str | None:
        return hooks.unseen_caller(self.index, chunk)

    # Entry points

    def is_script(self, module: Chunk) -> bool:
        return "main" in module.traits or f"/{module.path}".endswith("/__main__.py")

    @cached_property
    def _declared(self) -> set[str]:
        from indexer.languages.python.conventions.packaging import entry_points

        return self.index.once(entry_points)

    def declared_role(self, chunk: Chunk) -> Role | None:
        if self._declared and self.full_name(chunk) in self._declared:
            return Role("script", "declared in the project's packaging")
        return None

    def role(self, chunk: Chunk) -> Role | None:
        parent = self.index.parent(chunk)
        is_member = parent is not None and parent.kind in ("module", "class")
        if chunk.is_test and is_member and self.is_test_case(chunk):
            return Role("test", "a test")
        for framework in self._frameworks:
            if role := framework.role(self.index, chunk):
                return role
        if chunk.kind == "class":
            return None
        if chunk.is_test and self.is_test_hook(chunk):
            return RUN_AROUND_TESTS
        if (chunk.path.rpartition("/")[2], chunk.qualified_name) in _TOOL_HOOKS:
            return Role("framework", "called by the tool that reads this file")
        return Role("framework", "called by Python") if self.is_special(chunk) else None

    def is_private(self, name: str) -> bool:
        return name.startswith("_")

    # Dead code

    def packaged_as(self, folder: str) -> tuple[ProjectKind, str] | None:
        from indexer.languages.python.conventions.api import packaged_as

        return packaged_as(self.index, folder)

    def is_launcher(self, module: Chunk) -> bool:
        from indexer.languages.python.conventions.api import LAUNCHERS

        is_named = module.path.rpartition("/")[2] in LAUNCHERS and module.path.count("/") < 2
        return not module.is_test and (
            is_named or ("/" not in module.path and self.is_script(module))
        )

    def exports(self, path: str, name: str) -> bool:
        from indexer.languages.python.conventions.api import exports

        return exports(path, self._text(path), name)

    def only_declares(self, path: str) -> bool:
        return path.endswith(".pyi")

    def starts_definition(self, line: str) -> bool:
        return bool(re.match(r"\s*(async\s+def|def|class)\s", line))

    def is_constant(self, name: str) -> bool:
        return removal.is_constant(name)

    def is_plain_assignment(self, line: str, name: str) -> bool:
        return removal.is_plain_assignment(line, name)

    def is_pure(self, outside_name: str) -> bool:
        return removal.is_pure(outside_name)

    def tests_starting_in(self, chunks: Sequence[Chunk]) -> Iterable[Test]:
        from indexer.languages.python.conventions.collection.holders import modules_to_collect

        others = [test for one in self._frameworks for test in one.tests(self.index)]
        # Collecting takes seconds in a large suite, and finds only what is named as a test.
        if not any(self.is_run_by_tests(one) or self._may_inherit_tests(one) for one in chunks):
            return others
        only = modules_to_collect(
            self.index, chunks, self._text, lambda: bool(self._new_collector(set()).plugins)
        )
        return self._new_collector(only).tests + others

    def _may_inherit_tests(self, chunk: Chunk) -> bool:
        if chunk.kind != "class":
            return False
        hierarchy = self.index.hierarchy
        members = (one for cls in hierarchy.lineage(chunk) for one in self.index.children(cls))
        return any(map(self.is_test_case, members)) or (
            chunk.is_test and any(map(self.has_members, hierarchy.outside_bases(chunk)))
        )

    def is_looked_up(self, method_name: str) -> bool:
        return method_name in _LOOKED_UP or super().is_looked_up(method_name)

    def unseen_finder(self, cls: Chunk) -> str | None:
        return removal.unseen_finder(self.index, cls)

    def mentions(self, subjects: Sequence[Subject], modules: list[Chunk]) -> Iterable[Mention]:
        from indexer.languages.python.conventions.mentions import mentions

        return mentions(self.index, subjects, {one: self._text(one.path) for one in modules})

    # Tests

    def is_test_case(self, chunk: Chunk) -> bool:
        return testing.is_named_as_test(self.index, chunk) and not self.is_fixture(chunk)

    def is_test_hook(self, chunk: Chunk) -> bool:
        is_named = testing.is_named_as_hook(chunk)
        return is_named or any(one.is_test_hook(chunk) for one in self._runners)

    def is_fixture(self, chunk: Chunk) -> bool:
        return any(one.is_fixture(chunk) for one in self._runners)

    def is_run_by_tests(self, chunk: Chunk) -> bool:
        # Most are told by their names, which spares `callers` the import of the frameworks.
        is_named = testing.is_named_as_hook(chunk) or testing.is_named_as_test(self.index, chunk)
        return is_named or super().is_run_by_tests(chunk)

    def tests(self) -> Iterable[Test]:
        others = (test for one in self._frameworks for test in one.tests(self.index))
        return [*self._collector.tests, *others]

    def runner_arguments(self, runner: Runner, ids: Set[str], whole: Set[str]) -> RunnerArguments:
        from indexer.languages.python.conventions.collection.runners import for_pytest, for_unittest

        if runner == "pytest":
            found = for_pytest(self._collector, ids, whole)
        else:
            found = for_unittest(self._collector, ids, whole, is_django=runner == "django")
        others = super().runner_arguments(runner, ids - self._collector.items.keys(), whole)
        return found._replace(arguments=found.arguments + others.arguments)

    @cached_property
    def _collector(self) -> "Collector":
        return self._new_collector(None)

    def _new_collector(self, only: Set[str] | None) -> "Collector":
        from indexer.languages.python.conventions.collection.collector import Collector

        has_django = any("django" in one.packages for one in self._frameworks)
        return Collector(self.index, has_django=has_django, only=only)

    # What a test may come to run

    def imported_first(self, path: str) -> Iterable[str]:
        return (join(folder, "__init__.py") for folder in folders_above(path))

    def script_lines(self, module: Chunk) -> Container[int]:
        if form_of(module.path) != "module" or f"/{module.path}".endswith("/__main__.py"):
            return range(module.end_line + 1) if self.is_script(module) else ()
        if "main" not in module.traits:
            return ()
        return effects.guarded_lines(self.source_text(module.path, self.index.read(module.path)))

    def outside_effect(self, outside_name: str) -> OutsideEffect | None:
        return effects.of_outside(outside_name)

    def starts_other_program(self, call: str) -> bool:
        return effects.starts_other_program(call)

    def started_by(self, call: str, modules: Iterable[Chunk]) -> Iterable[Chunk]:
        return effects.started_by(call, modules)

    def names_given(self, call: str) -> Iterable[str]:
        return effects.quoted_words(call)

    def fetched_from(self, call: str, lines: Sequence[str]) -> Literal["self", "other"] | None:
        return effects.fetched_from(call, lines)

    def redirects(self) -> Iterable[Redirect] | None:
        from indexer.languages.python.conventions.redirects import redirects

        return redirects(self._collector.names, self.third_party_imports(), self._text)

    def is_called_from_outside(self, member: Chunk) -> bool:
        return bool(hooks.unseen_caller(self.index, member, by_getattr=False))

    def is_found_by_framework(self, module: Chunk) -> bool:
        return any(one.finds_modules for one in self._frameworks) and self.is_importable(module)

    def is_duck_typed(self, method_name: str) -> bool:
        return effects.is_duck_typed(method_name)
