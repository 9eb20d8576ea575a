"""pytest: fixtures by their scoping rules, and `parametrize`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from indexer.graph.rows import Outcome
from indexer.incremental.channels import Contribution, FolderChannel, Key
from indexer.incremental.memo import inferred, remembered
from indexer.languages.conventions import RUN_AROUND_TESTS, Chunk, IndexView, Role
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref
from indexer.languages.python.forms import is_test
from indexer.paths import folders_above, join, parent

from ..infer import containers, frames, hierarchy, imports, parameters, subclasses
from ..model.arguments import Arguments
from ..model.ids import Id, id_of, name_of, path_of
from ..model.outcomes import reference
from ..model.values import (
    BY_ARGUMENT,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Mark,
    Module,
    Outside,
    Value,
    container,
    known,
    union,
)
from ..model.world import World
from .interface import Framework, imported_name
from .objects import provided, strings

_FIXTURE = ("pytest.fixture", "pytest.yield_fixture", "pytest_asyncio.fixture")
_REQUEST, _CASE = "pytest.FixtureRequest", "pytest.ParameterSet"
_MARK = "pytest.mark."
_CAUGHT = "pytest.ExceptionInfo"
_HELD = ((_REQUEST, "param"), (_CAUGHT, "value"))  # The attributes that type arguments stand for.
_AUTOUSE = "*"  # Stands among fixtures' names for those that every test uses.
_HOOKS = frozenset(
    f"{verb}{scope}"
    for verb in ("setup", "teardown")
    for scope in ("", "_method", "_class", "_function", "_module")
)
_BUILT_IN: dict[str, Atom] = {
    "tmp_path": Builtin("pathlib.Path"),
    "tmp_path_factory": Outside("pytest.TempPathFactory()"),
    "tmpdir": Outside("py.path.local()"),
    "monkeypatch": Outside("pytest.MonkeyPatch()"),
    "caplog": Outside("pytest.LogCaptureFixture()"),
    "recwarn": Outside("pytest.WarningsRecorder()"),
    "pytestconfig": Outside("pytest.Config()"),
    **dict.fromkeys(("capsys", "capfd"), Outside("pytest.CaptureFixture()")),
}


_FIXTURES = FolderChannel[Id]("pytest fixtures")  # At a project, by name.
_HAS_FIXTURES = FolderChannel[bool]("pytest has fixtures")  # At a project.


class Pytest(Framework):
    packages = ("pytest", "pytest_asyncio")

    def is_used_by(self, path: str, imported: Set[str]) -> bool:
        """A test gets its fixtures without importing anything."""
        return is_test(path) or super().is_used_by(path, imported)

    def contribute(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for key, scope in facts.scopes.items():
            function = id_of(path, key)
            if scope.decorators and (options := _fixture_options(world, function)) is not None:
                named = facts.nodes[options.get("name", OPAQUE)]
                name = str(named.value) if type(named) is nodes.Text else name_of(function)
                yield _named(world, path, name).put(function)
                yield _HAS_FIXTURES.at(world.projects.of(path)).put(True)
                if "autouse" in options:
                    yield _named(world, path, _AUTOUSE).put(function)

    def argument(self, world: World, function: Id, name: str) -> Value:
        if not _is_called_by_pytest(world, function):
            return ()
        is_filled = parameters.find(world, function, name).default == ABSENT
        return _argument(world, function, name) if is_filled else ()

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        if type(receiver) is Builtin and (receiver.name, name) in _HELD:
            return receiver.arguments[0] if receiver.arguments else UNKNOWN
        return ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside:
            return ()
        if callee.name == "pytest.raises":
            caught = container(_CAUGHT, (containers.derived(world, "caught", arguments.at(0)),))
            return (container("contextlib.AbstractContextManager", ((caught,),)),)
        if callee.name == f"{_REQUEST}.getfixturevalue" and arguments.frame:
            user = id_of(arguments.frame.path, MODULE)
            names = strings(arguments.at(0))
            return union(_named_fixture(world, user, name) for name in names) or UNKNOWN
        if callee.name == "pytest.param":
            items = tuple(arguments.value(one) for one in arguments.positional)
            return (container(_CASE, (), tuple(range(len(items))), items),)
        return ()

    def outcomes(self, world: World, path: str, facts: Facts) -> Iterator[tuple[str, Outcome]]:
        has_fixtures = _HAS_FIXTURES.at(world.projects.of(path)).read(world)
        for key in facts.scopes if has_fixtures else ():
            if _is_called_by_pytest(world, id_of(path, key)):
                yield from ((key, one) for one in _requests(world, id_of(path, key)))

    def role(self, index: IndexView, chunk: Chunk) -> Role | None:
        return RUN_AROUND_TESTS if chunk.kind != "class" and self.is_fixture(chunk) else None

    def is_fixture(self, chunk: Chunk) -> bool:
        return any(name.endswith("fixture") for name in chunk.decorators)

    def is_test_hook(self, chunk: Chunk) -> bool:
        return chunk.name in _HOOKS or chunk.name.startswith("pytest_")

    def name_in_test_id(self, path: str, test_id: str) -> str | None:
        match = re.fullmatch(r"::([^\[]+)(?:\[.*\])?", test_id.removeprefix(path))
        return match[1].replace("::", ".") if match else None


FRAMEWORK = Pytest()


def _requests(world: World, function: Id) -> Iterator[Outcome]:
    """The fixtures that run for a test or a fixture."""
    scope = world.header(function)
    given = {name for mark in _parametrised(world, function) for name in mark.names}
    wanted = [p.name for p in scope.parameters if p.default == ABSENT and p.name not in given]
    for path, call in _marks(world, function, "usefixtures"):
        frame = frames.Frame(world, path)
        wanted += [name for ref in call.arguments for name in strings(frame.value(ref))]
    if _fixture_options(world, function) is None:
        wanted.append(_AUTOUSE)
    for name in dict.fromkeys(wanted[scope.kind == "method" :]):
        for fixture in _fixtures(world, function, name):
            written = name_of(fixture) if name == _AUTOUSE else name
            yield reference(written, fixture, "probable", "fixture", 0.95)


def _named(world: World, path: str, name: str) -> Key[Id]:
    return _FIXTURES.at(world.projects.of(path), name)


def _fixture_options(world: World, function: Id) -> dict[str, Ref] | None:
    """The keywords of a fixture's decorator, or None for any other function."""
    path = path_of(function)
    for ref in world.header(function).decorators:
        if imported_name(world, path, ref) in _FIXTURE:
            node = world.nodes(path)[ref]
            return dict(node.keywords) if type(node) is nodes.Call else {}
    return None


def _is_called_by_pytest(world: World, function: Id) -> bool:
    scope = world.header(function)
    if scope.kind == "class":
        return False
    path = path_of(function)
    if world.is_test(path) and world.is_named_as_test(path, name_of(function)):
        return scope.kind == "method" or scope.parent == MODULE
    return bool(scope.decorators) and _fixture_options(world, function) is not None


def _marks(world: World, function: Id, mark: str) -> Iterator[tuple[str, nodes.Call]]:
    """The marks of one kind on a test, its classes and its module, each with its file."""
    path, scope = path_of(function), world.header(function)
    holders = [function]
    if scope.kind == "method":
        holders += hierarchy.inside(hierarchy.mro_of(world, id_of(path, scope.parent)))
    for holder in (*holders, id_of(path, MODULE)):
        home, refs = path_of(holder), list(world.header(holder).decorators)
        if holder != function:
            refs.append(max(world.binding(holder, "pytestmark").member, OPAQUE))
        for ref in refs:
            node = world.nodes(home)[ref]
            if type(node) is nodes.Collection or type(node) is nodes.Display:
                refs += (node.value,) if type(node) is nodes.Collection else node.items
            elif type(node) is nodes.Call and imported_name(world, home, ref) == _MARK + mark:
                yield home, node


class _Parametrize(NamedTuple):
    names: list[str]  # The parameters that it fills directly.
    path: str
    cases: Ref
    has_rows: bool  # Each case holds a value for each name.


def _parametrised(world: World, function: Id) -> Iterator[_Parametrize]:
    for path, call in _marks(world, function, "parametrize"):
        given = dict(
            zip(("argnames", "argvalues"), call.arguments, strict=False), **dict(call.keywords)
        )
        if "argnames" in given and "argvalues" in given and "indirect" not in given:
            frame = frames.Frame(world, path)
            value = frame.value(given["argnames"])
            listed = strings(value) or strings(containers.elements(world, value))
            names = [name.strip() for text in listed for name in text.split(",")]
            names = list(filter(None, names))
            yield _Parametrize(
                names, path, given["argvalues"], len(names) > 1 or not strings(value)
            )


def _case_values(world: World, path: str, cases: Ref, position: int | None) -> Value:
    found: list[Value] = []
    for case in containers.elements(world, frames.Frame(world, path).value(cases)):
        if type(case) is Builtin and case.name == _CASE:
            found += case.items[position or 0 :][:1]
        elif type(case) is not Mark:
            found.append(
                (case,) if position is None else containers.unpacked(world, (case,), position)
            )
    return (known(union(found)) or UNKNOWN) + BY_ARGUMENT


@inferred(on_exhaustion=UNKNOWN)
def _argument(world: World, function: Id, name: str) -> Value:
    path = path_of(function)
    for mark in _parametrised(world, function):
        if name in mark.names:
            position = mark.names.index(name) if mark.has_rows else None
            return _case_values(world, mark.path, mark.cases, position)
    if name == "request":
        cases = (_fixture_options(world, function) or {}).get("params", OPAQUE)
        return (container(_REQUEST, (_case_values(world, path, cases, None),)),)
    return _named_fixture(world, function, name)


def _named_fixture(world: World, user: Id, name: str) -> Value:
    if fixtures := _fixtures(world, user, name):
        return union([*(_provided(world, one) for one in fixtures), (Mark("fixture"),)])
    return (_BUILT_IN[name],) if name in _BUILT_IN else ()


@remembered
def _provided(world: World, fixture: Id) -> Value:
    scope = world.header(fixture)
    receiver = (
        Instance(id_of(path_of(fixture), scope.parent), True) if scope.kind == "method" else None
    )
    return provided(world, Function(fixture, receiver))


def _fixtures(world: World, user: Id, name: str) -> list[Id]:
    """The fixtures that may answer to a name. One that overrides another may ask for that one."""
    path, scope = path_of(user), world.header(user)
    homes: dict[Id, list[Id]] = {}
    for fixture in _named(world, path, name).read(world):
        if fixture != user:
            home = id_of(path_of(fixture), world.header(fixture).parent)
            homes.setdefault(home, []).append(fixture)
    if not homes:
        return []
    found, classes = [], []
    if scope.kind == "method":
        owner = id_of(path, scope.parent)
        classes = list(hierarchy.inside(hierarchy.mro_of(world, owner)))
        found = [
            one for below in subclasses.descendants(world, owner) for one in homes.get(below, ())
        ]
        while world.header(owner := id_of(path, world.header(owner).parent)).kind == "class":
            classes.append(owner)
    is_fixture = _fixture_options(world, user) is not None
    if is_fixture and path.endswith("conftest.py") and name != name_of(user):
        # The tests below a conftest may override what its fixtures ask for.
        below = [ids for home, ids in homes.items() if home.startswith(join(parent(path), ""))]
        found += [one for ids in below for one in ids]
    for visible in _visible(world, path, classes, homes):
        found += visible
        if visible and name != _AUTOUSE:
            return list(dict.fromkeys(found))
    if name == _AUTOUSE:
        return found
    # A plugin's fixture is seen everywhere, and a fixture may ask for one that only its users see.
    return found or [one for ids in homes.values() for one in ids if is_fixture or _is_plugin(one)]


def _visible(
    world: World, path: str, classes: list[Id], homes: dict[Id, list[Id]]
) -> Iterator[list[Id]]:
    """The fixtures in each place that pytest looks in, nearest first."""
    for owner in classes:
        yield homes.get(owner, [])
    everything = [one for ids in homes.values() for one in ids]
    names = dict.fromkeys(map(name_of, everything))
    for module in (path, *(join(folder, "conftest.py") for folder in folders_above(path))):
        if world.exists(id_of(module, MODULE)):
            bound = union(imports.module_attribute(world, Module(module), one) for one in names)
            yield [atom.id for atom in bound if type(atom) is Function and atom.id in everything]


def _is_plugin(fixture: Id) -> bool:
    name = path_of(fixture).rpartition("/")[2]
    return name != "conftest.py" and not name.startswith("test_") and not name.endswith("_test.py")
