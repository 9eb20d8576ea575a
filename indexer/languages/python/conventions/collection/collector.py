"""Find the tests in each file, as pytest does and as unittest's loader does."""

from __future__ import annotations

from collections.abc import Iterator, Set
from functools import cache, cached_property, partial
from typing import NamedTuple

from indexer.languages.conventions import Chunk, IndexView, Test
from indexer.languages.python.conventions.classes import BARE_BASES
from indexer.languages.python.conventions.collection.doctests import Doctests
from indexer.languages.python.conventions.collection.doubts import Doubts
from indexer.languages.python.conventions.collection.fixtures import ANY, Chain, Fixtures
from indexer.languages.python.conventions.collection.namespaces import (
    Definition,
    Expression,
    Namespaces,
    Source,
    Thing,
)
from indexer.languages.python.conventions.collection.places import Places, Suite
from indexer.languages.python.entry_points import declared
from indexer.languages.python.facts import nodes
from indexer.languages.python.pytest_settings import Settings, matches_name
from indexer.paths import folders_above, join, parent

# The outside bases that are known to bring no tests of their own.
_EMPTY_BASES = (
    *("unittest.", "django.", "rest_framework.", "absl.", "tornado.", "twisted.", "flask_testing."),
    *("builtins.", "typing.", "abc."),
)
_COLLECTING_HOOKS = frozenset(("pytest_collect_file", "pytest_collect_directory"))
_CHANGING_HOOKS = frozenset(("pytest_pycollect_makeitem", "pytest_pycollect_makemodule"))


class Item(NamedTuple):
    """A test, or with no names whatever else a file holds."""

    path: str
    names: tuple[str, ...]
    chain: Chain  # Its classes and its module.
    own: tuple[Chunk, ...]
    wanted: frozenset[str] = frozenset()  # The names of its fixtures.
    is_sure: bool = False
    by_pytest: bool = True
    by_unittest: bool = False
    reads: frozenset[str] = frozenset()

    @property
    def id(self) -> str:
        return "::".join((self.path, *self.names))


class Collector:
    def __init__(self, index: IndexView, *, has_django: bool, only: Set[str] | None = None) -> None:
        """`only` has the paths of the modules to collect, if not all files are wanted."""
        self._index, self._has_django, self._only = index, has_django, only
        self.names = Namespaces(index)
        self._doubts = Doubts(self.names)
        self.places = Places(self.names, self._doubts)
        self._fixtures = Fixtures(self.names)
        self._doctests = Doctests(self.names)
        self._around = cache(self._read_around)
        self._is_case = cache(self._inherits_case)
        self._may_hold_tests = cache(self._read_may_hold_tests)
        self._within = cache(_chunks_within)
        self._named = cache(self._read_named)

    @cached_property
    def items(self) -> dict[str, Item]:
        found: dict[str, Item] = {}
        for item in self._all_items():
            if earlier := found.get(test_id := item.id):  # Each branch of an `if` may define it.
                item = item._replace(
                    chain=tuple(dict.fromkeys(earlier.chain + item.chain)),
                    own=earlier.own + item.own,
                    wanted=earlier.wanted | item.wanted,
                    is_sure=False,
                    by_pytest=earlier.by_pytest or item.by_pytest,
                    by_unittest=earlier.by_unittest or item.by_unittest,
                    reads=earlier.reads | item.reads,
                )
            found[test_id] = item
        return found

    @cached_property
    def tests(self) -> list[Test]:
        # The tests of one class have the same around them.
        surroundings = {(item.path, item.chain) for item in self.items.values()}
        chains = {(path, chain): chain + self._around(parent(path)) for path, chain in surroundings}
        marked = {one: self._wanted_by_all(*one) for one in surroundings}
        wanted = frozenset[str]().union(*marked.values(), *(i.wanted for i in self.items.values()))
        self._fixtures.note(chains.values(), wanted)

        @cache
        def starts_around(path: str, own_chain: Chain, wanted: frozenset[str]) -> tuple[Chunk, ...]:
            chain = chains[path, own_chain]
            running = self._fixtures.running(chain, wanted | marked[path, own_chain])
            return (*(one.chunk for one in chain), *running)

        is_steady = self._are_ids_steady()
        return [
            Test(
                test_id,
                item.path,
                item.own + starts_around(item.path, item.chain, item.wanted),
                item.is_sure and is_steady,
                item.reads,
            )
            for test_id, item in self.items.items()
        ]

    def has_tests(self, source: Source) -> bool:
        """Whether pytest would find any in a file that is no test file, were it named."""
        settings = self.places.suites_above(parent(source.path))[0].settings
        return any(item.names for item in self._in_module(source, settings))

    def _wanted_by_all(self, path: str, chain: Chain) -> frozenset[str]:
        """The fixtures that marks and settings ask for, for every test there."""
        suites = self.places.suites_above(parent(path))
        marked = map(self._fixtures.marked_on, chain)
        return frozenset[str]().union(*marked, *(one.settings.usefixtures for one in suites))

    def _are_ids_steady(self) -> bool:
        """Which settings pytest reads depends on its arguments, and a plugin may rename tests."""
        folders = set(map(parent, {item.path for item in self.items.values() if item.by_pytest}))
        settings = {one.settings for folder in folders for one in self.places.suites_above(folder)}
        holders = {holder for folder in folders for holder in self._around(folder)}
        return len({(one.python_classes, one.python_functions) for one in settings}) <= 1 and all(
            _CHANGING_HOOKS.isdisjoint(self.names.names(holder)) for holder in holders
        )

    def _read_around(self, folder: str) -> Chain:
        """The modules that pytest imports for the tests in a folder."""
        path, sources = join(folder, "file"), self.names.sources
        packages = (sources.get(join(one, "__init__.py")) for one in folders_above(path))
        loaded = (*self.places.conftests(path), *self.plugins, *filter(None, packages))
        return tuple(dict.fromkeys(source.definition for source in loaded))

    @cached_property
    def plugins(self) -> list[Source]:
        """Wherever one is asked for, it serves every test."""
        names, index = self.names, self._index
        asked: list[tuple[str | None, str]] = []
        for folder in index.folders():
            suites = [one for one in self.places.suites_above(folder) if one.folder == folder]
            asked += [(name, folder) for suite in suites for name in suite.settings.plugins]
            ways_in = declared(partial(_read_in, index, folder))
            asked += [(w.target, folder) for w in ways_in if w.name.startswith("pytest11:")]
        paths = {item.path for item in self.items.values()}
        askers = {one for path in paths for one in self.places.conftests(path)}
        askers.update(names.sources[path] for path in paths & names.sources.keys())
        for asker in sorted(askers, key=lambda one: one.path):
            asked += self._asked_by(asker)
        found: list[Source] = []
        for name, folder in asked:
            if (plugin := names.module((name or "").partition(":")[0], folder)) not in found:
                found += [plugin] if plugin else []
                asked += self._asked_by(plugin) if plugin else []
        return found

    def _asked_by(self, source: Source) -> list[tuple[str | None, str]]:
        listed = self.names.texts(self.names.member(source.definition, "pytest_plugins").things)
        if None in listed:  # They are computed, as a rule from the files in a folder of fixtures.
            below = join(parent(source.path), "")
            listed += [
                one.module.module
                for path, one in self.names.sources.items()
                if path.startswith(below) and one.module.is_test and not _is_discovered(path)
                if not path.endswith("conftest.py")
            ]
        return [(name, parent(source.path)) for name in listed]

    def _all_items(self) -> Iterator[Item]:
        for path, source in self.names.sources.items():
            if self._only is not None and path not in self._only:
                continue
            is_discovered = _is_discovered(path)
            suites = self.places.suites_above(parent(path))
            if not (is_discovered or path.endswith("conftest.py")) and not any(
                one.takes_as_module(path) or one.takes_as_doctest(path) for one in suites
            ):
                continue
            suite = self.places.suite_of(path)
            if suite and suite.takes_as_module(path):
                yield from self._in_module(source, suite.settings)
            elif is_discovered:
                # Django's own runner finds `tests.py`, and pytest takes it if it is named.
                is_offered = bool(suite) and self._has_django and path.endswith("/tests.py")
                for item in self._in_module(source, Settings()):
                    if item.by_unittest:
                        yield item._replace(by_pytest=item.by_pytest and is_offered)
            if suite:
                yield from self._besides_tests(source, suite)
        for path, _ in self.places.other_files() if self._only is None else ():
            yield from self._doctests_in(path)

    def _besides_tests(self, source: Source, suite: Suite) -> Iterator[Item]:
        if suite.takes_as_doctest(source.path):
            yield from self._doctests_in(source.path)
        is_conftest = source.path.endswith("conftest.py")
        if is_conftest and not _COLLECTING_HOOKS.isdisjoint(self.names.names(source.definition)):
            yield self._rest_of(source)

    def _doctests_in(self, path: str) -> Iterator[Item]:
        if words := self._doctests.words_in(path):
            source = self.names.sources.get(path)
            # To edit a docstring is to change its definition.
            own = (*(source.chunks.values() if source else ()), *self._doctests.named_by(words))
            wanted = words if "getfixture" in words else frozenset()
            yield Item(path, (), (), own, wanted, reads=words)

    def _rest_of(self, source: Source) -> Item:
        """Tests that are not known may run anything in their file, or in a class that it names."""
        module = source.definition
        bound = (self.names.member(module, name) for name in self.names.names(module))
        classes = (one for some in bound for one in some.definitions() if one.is_class)
        has_tests = (c for c in classes if any("test" in name for name in self.names.names(c)))
        inherited = (chunk for one in has_tests for chunk in self._contents(one))
        own = (*source.chunks.values(), *inherited)
        return Item(source.path, (), (module,), own, frozenset((ANY,)))

    def _contents(self, definition: Definition) -> Iterator[Chunk]:
        """A definition and all in it, with what a class inherits."""
        for one in self.names.lineage(definition) if definition.is_class else [definition]:
            yield from self._within(one)

    def _in_module(self, source: Source, settings: Settings) -> Iterator[Item]:
        module, doubts = source.definition, self._doubts
        flag = self._flag(module)
        whole = Item(source.path, (), (module,), (), is_sure=True, by_pytest=flag is not False)
        items = list(self._in_holder(module, whole, settings))
        loaders = self.names.member(module, "load_tests").definitions()
        is_open = doubts.makes_tests(source) or self._index.is_partial(source.module)
        if is_open or (not items and self._does_anything(source)):
            by_unittest = any(item.by_unittest for item in items) or self._has_cases(source)
            items.append(self._rest_of(source)._replace(by_unittest=by_unittest))
        if loaders:
            items.append(self._loaded_by(source, loaders))
        is_sure = not is_open and flag != "unknown" and not doubts.may_skip(source)
        for item in items:
            if item.by_pytest or item.by_unittest:
                yield item if is_sure else item._replace(is_sure=False)

    def _does_anything(self, source: Source) -> bool:
        if "main" in source.module.traits:
            return False  # A script, which is only named like a test file.
        return any(one.action == "call" for one in source.on_import)

    def _has_cases(self, source: Source) -> bool:
        """Whether it has a `TestCase` at hand, of which it may make tests."""
        module, imported = source.definition, (one.imported for one in source.facts.imports)
        bound = (self.names.member(module, name) for name in self.names.names(module))
        return any(
            one.module in ("unittest", "django.test") and one.name != "mock" for one in imported
        ) or any(
            one.is_class and self._is_case(one) for some in bound for one in some.definitions()
        )

    def _loaded_by(self, source: Source, loaders: list[Definition]) -> Item:
        """As a rule, `load_tests` adds the doctests of the modules and files that it names."""
        names = self.names
        imported = (names.imported(source, one.imported) for one in source.facts.imports)
        paths = {one.source.path for bound in imported for one in bound.definitions()}
        for node in source.facts.nodes:
            if type(node) is nodes.Text and isinstance(text := node.value, str):
                module = names.module(text, parent(source.path))
                paths.add(module.path if module else join(parent(source.path), text))
        doctests = [
            item for path in sorted({source.path, *paths}) for item in self._doctests_in(path)
        ]
        own = tuple(chunk for item in (self._rest_of(source), *doctests) for chunk in item.own)
        own += tuple(one.chunk for one in loaders)
        reads = frozenset[str]().union(*(item.reads for item in doctests))
        chain = (source.definition,)
        return Item(source.path, (), chain, own, by_pytest=False, by_unittest=True, reads=reads)

    def _in_holder(self, holder: Definition, outer: Item, settings: Settings) -> Iterator[Item]:
        """`outer` stands for the holder, and says what holds for all in it."""
        is_case = holder.is_class and self._is_case(holder)
        functions = ("test",) if is_case else settings.python_functions
        if is_case and not self._names_like(holder, functions):
            functions = ("runTest",)
        # Any name may hold a class with tests, but none is sought inside a `TestCase`.
        patterns = (*functions, *settings.python_classes)
        for name in self._names_like(holder, patterns) if is_case else self.names.names(holder):
            bound = self.names.member(holder, name)
            # Most of a module's names are imports that are neither named as tests nor hold any.
            if not (matches_name(name, patterns) or any(map(self._may_hold_tests, bound.things))):
                continue
            item = outer._replace(
                names=(*outer.names, name), is_sure=outer.is_sure and bound.is_sure
            )
            for thing in bound.things:
                own = item
                if not holder.is_class and not settings.collect_imported_tests:
                    is_own = type(thing) is not str and _source_of(thing) is holder.source
                    own = item._replace(by_pytest=item.by_pytest and is_own)
                if type(thing) is Definition and thing.is_class:
                    if thing not in outer.chain and not is_case:
                        yield from self._in_class(thing, own, settings)
                elif matches_name(name, functions):
                    yield from self._as_function(thing, own)
                elif type(thing) is not Definition and matches_name(name, settings.python_classes):
                    yield from self._as_function(thing, own._replace(by_unittest=True))

    def _read_may_hold_tests(self, thing: Thing) -> bool:
        """Whether it is a class that may be collected whatever its name."""
        if type(thing) is not Definition or not thing.is_class:
            return False
        return bool(self._is_case(thing) or self._may_be_case(thing) or self._flag(thing))

    def _may_be_case(self, cls: Definition) -> bool:
        """Whether it has a base that cannot be read, and may be a `TestCase` by another name."""
        return cls.source.module.is_test and self._has_unknown_base(cls)

    def _has_unknown_base(self, cls: Definition) -> bool:
        return any(not base.startswith(_EMPTY_BASES) for base in self._outside_bases(cls))

    def _outside_bases(self, cls: Definition) -> list[str]:
        return [b for b in self._index.hierarchy.outside_bases(cls.chunk) if b not in BARE_BASES]

    def _names_like(self, cls: Definition, patterns: tuple[str, ...]) -> list[str]:
        return self.names.names_among(cls, lambda one: self._named(one, patterns))

    def _read_named(self, cls: Definition, patterns: tuple[str, ...]) -> list[str]:
        return [name for name in cls.scope.names if matches_name(name, patterns)]

    def _as_function(self, thing: Thing, item: Item) -> Iterator[Item]:
        if type(thing) is Definition and thing.is_function:
            chunk = thing.chunk
            is_fixture = chunk.decorator_lines and self._index.conventions(chunk).is_fixture(chunk)
            if is_fixture or "property" in chunk.traits:
                return
            is_sure = item.is_sure and self._doubts.is_left_alone(thing)
            is_sure = is_sure and not self._doubts.sets_flags(thing.source)
            wanted = frozenset() if item.by_unittest else self._fixtures.wanted_by(thing)
            if item.by_unittest and thing.scope.decorators:
                wanted = self._fixtures.marked_on(thing)
            yield item._replace(own=(chunk,), wanted=wanted, is_sure=is_sure)
        elif self._doubts.may_be_callable(thing):
            yield item._replace(own=self._made_of(thing), wanted=frozenset((ANY,)), is_sure=False)

    def _made_of(self, thing: Thing) -> tuple[Chunk, ...]:
        """The definitions that an expression names, with all that they define."""
        if not isinstance(thing, Expression):
            return ()
        node = thing.node
        refs = (node.callee, *node.arguments) if type(node) is nodes.Call else ()
        refs = (node.target,) if type(node) is nodes.Attribute else refs
        named = (one for ref in refs for one in self.names.callees(thing.source, ref))
        return tuple(c for one in named if isinstance(one, Definition) for c in self._contents(one))

    def _in_class(self, cls: Definition, item: Item, settings: Settings) -> Iterator[Item]:
        names, is_case, flag = self.names, self._is_case(cls), self._flag(cls)
        is_named = flag is True or matches_name(item.names[-1], settings.python_classes)
        may_be_case = not is_case and self._may_be_case(cls)
        if not (is_case or is_named or may_be_case or flag == "unknown") or self._is_abstract(cls):
            return
        is_constructed = any(names.member(cls, one).things for one in ("__init__", "__new__"))
        if is_constructed and not (is_case or may_be_case):
            return
        lineage = names.lineage(cls)
        is_open = any(
            not self._doubts.is_left_alone(one)
            or (one is not cls and "__init_subclass__" in one.scope.names)
            or (one.source.module.is_test and self._doubts.makes_tests(one.source))
            for one in lineage
        )
        # Any other outside base may bring a constructor, with which pytest passes a class by.
        is_plain = is_case or (is_named and not self._outside_bases(cls))
        item = item._replace(
            chain=(cls, *item.chain),
            is_sure=item.is_sure and is_plain and flag != "unknown" and not is_open,
            by_pytest=item.by_pytest and flag is not False,
            by_unittest=(is_case or may_be_case) and len(item.chain) == 1,
        )
        found = list(self._in_holder(cls, item, settings))
        yield from found
        may_inherit = (is_named or is_case) and not (found and is_case)
        inherits_tests = may_inherit and self._has_unknown_base(cls)
        if inherits_tests or (is_open and (found or is_named or is_case)):
            own = tuple(self._contents(cls))
            yield item._replace(own=own, wanted=frozenset((ANY,)), is_sure=False)

    def _inherits_case(self, cls: Definition) -> bool:
        return any(
            one.endswith("TestCase") for one in self._index.hierarchy.outside_bases(cls.chunk)
        )

    def _is_abstract(self, cls: Definition) -> bool:
        names = self.names
        metaclasses = (names.resolve(one.source, one.scope.metaclass) for one in names.lineage(cls))
        is_checked = "abc.ABC" in self._index.hierarchy.outside_bases(cls.chunk) or any(
            "abc.ABCMeta" in one.things for one in metaclasses
        )
        members = (names.member(cls, name) for name in names.names(cls) if is_checked)
        return any(
            "abstract" in one.scope.traits
            for bound in members
            for one in bound.definitions()
            if bound.is_sure and one.is_function
        )

    def _flag(self, holder: Definition) -> bool | str | None:
        """The value of `__test__`: None if there is none, and "unknown" if it is computed."""
        bound = self.names.member(holder, "__test__")
        match [one.node if type(one) is Expression else None for one in bound.things]:
            case []:
                return None
            case [nodes.Constant("True" | "False" as value)] if bound.is_sure:
                return value == "True"
        return "unknown"


def _is_discovered(path: str) -> bool:
    """Whether unittest finds it, by its own pattern or by one that is often given to it."""
    name = path.rpartition("/")[2]
    return name.startswith("test") or name.endswith(("_test.py", "_tests.py"))


def _chunks_within(definition: Definition) -> list[Chunk]:
    start, chunks = f"{definition.key}.", definition.source.chunks.items()
    return [chunk for key, chunk in chunks if key == definition.key or key.startswith(start)]


def _source_of(thing: Thing) -> Source | None:
    return None if isinstance(thing, str) else thing.source


def _read_in(index: IndexView, folder: str, name: str) -> bytes:
    return index.read(join(folder, name))
