"""What the names of modules and classes hold once they have been imported, from stored Facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from indexer.graph.sites import operations_of
from indexer.languages.conventions import Chunk, IndexView
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts, Operation, Scope
from indexer.languages.python.facts.nodes import ABSENT, Node, Ref
from indexer.paths import folders_above, join, parent

MAX_DEPTH = 12  # Of aliases, imports and calls that are followed.


class Source:
    """A module."""

    def __init__(self, index: IndexView, module: Chunk) -> None:
        self.index, self.module, self.path = index, module, module.path
        self.folder = parent(module.path)
        self.definition = Definition(self, MODULE)

    @cached_property
    def facts(self) -> Facts:
        stored = self.index.facts(self.path)
        return stored if isinstance(stored, Facts) and stored.scopes else self._outline()

    def _outline(self) -> Facts:
        """An old or imported index has only its chunks."""
        facts = Facts([nodes.Opaque()], scopes={MODULE: Scope("module")})
        pending = [(MODULE, self.module)]
        for key, chunk in pending:
            for child in self.index.children(chunk):
                own = child.qualified_name
                facts.scopes[key].names[child.name] = len(facts.nodes)
                facts.nodes.append(nodes.Definition(own))
                facts.scopes[own] = Scope(child.kind, key, place=(child.start_line, 0))
                pending.append((own, child))
        return facts

    @cached_property
    def all_chunks(self) -> list[Chunk]:
        return self.index.chunks_in(self.module)

    @cached_property
    def chunks(self) -> dict[str, Chunk]:
        """By their scopes' keys."""
        by_name = defaultdict(list)
        for chunk in self.all_chunks:
            by_name[chunk.qualified_name].append(chunk)
        found = {MODULE: self.module}
        for key, scope in self.facts.scopes.items():
            for chunk in by_name[key.partition("#")[0]]:
                if chunk.start_line <= scope.place[0] <= chunk.end_line or scope.kind == "lambda":
                    found[key] = chunk
        return found

    @cached_property
    def keys(self) -> dict[int, list[str]]:
        """Those of the scopes, by their chunks' ids."""
        found = defaultdict(list)
        for key, chunk in self.chunks.items():
            found[chunk.id].append(key)
        return found

    @cached_property
    def on_import(self) -> list[Operation]:
        """What its top level and the bodies of its classes do."""
        scopes, running = self.facts.scopes, {MODULE}
        for key, scope in scopes.items():
            if scope.kind == "class" and scope.parent in running:
                running.add(key)
        return self.operations(running)

    def operations(self, keys: Iterable[str]) -> list[Operation]:
        numbers = {one for key in keys for one in operations_of(self.facts.scopes[key].sites)}
        return [self.facts.operations[number] for number in sorted(numbers)]


class Definition(NamedTuple):
    """A module, class or function."""

    source: Source
    key: str

    @property
    def scope(self) -> Scope:
        return self.source.facts.scopes[self.key]

    @property
    def chunk(self) -> Chunk:
        return self.source.chunks.get(self.key, self.source.module)

    @property
    def is_function(self) -> bool:
        return self.key != MODULE and self.scope.kind != "class"

    @property
    def is_class(self) -> bool:
        return self.key != MODULE and self.scope.kind == "class"

    def operations(self) -> list[Operation]:
        """Those of its own code, and of all that is defined in it."""
        keys = self.source.facts.scopes
        return self.source.operations(k for k in keys if f"{k}.".startswith(f"{self.key}."))


class Expression(NamedTuple):
    """One that is no alias of anything else."""

    source: Source
    ref: Ref

    @property
    def node(self) -> Node:
        return self.source.facts.nodes[self.ref]


Thing = Definition | Expression | str  # A string is the dotted name of something outside.


class Bound(NamedTuple):
    things: tuple[Thing, ...] = ()
    is_sure: bool = True  # It holds its one thing on every path.

    def definitions(self) -> list[Definition]:
        return [one for one in self.things if isinstance(one, Definition)]


_UNBOUND = Bound()


def _either(options: Iterable[Bound], *, is_sure: bool = True) -> Bound:
    options = list(options)
    if len(options) == 1 and is_sure and len(options[0].things) <= 1:
        return options[0]
    things = tuple(dict.fromkeys(thing for one in options for thing in one.things))
    return Bound(things, is_sure and len(things) <= 1 and all(one.is_sure for one in options))


class Namespaces:
    def __init__(self, index: IndexView) -> None:
        self.index = index
        modules = (one for one in index.modules("") if one.path.endswith(".py"))
        self.sources = {module.path: Source(index, module) for module in modules}
        self._by_last_name: dict[str, list[Source]] = defaultdict(list)
        for path, source in self.sources.items():
            self._by_last_name[_stem(path).rpartition("/")[2]].append(source)
        self._candidates = cache(self._find_candidates)
        self._modules: dict[tuple[str, str], Source | None] = {}
        self._names: dict[Source, list[str]] = {}
        self._members: dict[tuple[Definition, str], Bound] = {}
        self._lineages: dict[Definition, list[Definition]] = {}

    def module(self, dotted: str, folder: str) -> Source | None:
        """What an absolute import in a folder means."""
        if (dotted, folder) not in self._modules:
            ranked = []
            for source, root, fits in self._candidates(dotted):
                is_near = fits and f"{folder}/".startswith(join(root, ""))
                is_named = source.module.module == dotted
                if is_near or is_named or (fits and source.module.is_test):
                    ranked.append(((is_near, is_named, len(root), source.path), source))
            self._modules[dotted, folder] = max(ranked)[1] if ranked else None
        return self._modules[dotted, folder]

    def _find_candidates(self, dotted: str) -> list[tuple[Source, str, bool]]:
        """Each with the folder that it would be imported from, and whether that can be a root."""
        found, tail = [], dotted.replace(".", "/")
        for source in self._by_last_name.get(dotted.rpartition(".")[2], ()):
            stem = _stem(source.path)
            root = stem.removesuffix(tail).rstrip("/")
            fits = join(root, tail) == stem and join(root, "__init__.py") not in self.sources
            if fits or source.module.module == dotted:
                found.append((source, root, fits))
        return found

    def _module_at(self, stem: str) -> Source | None:
        return self.sources.get(join(stem, "__init__.py")) or self.sources.get(f"{stem}.py")

    def imported(self, source: Source, node: nodes.Import, depth: int = 0) -> Bound:
        if node.level:
            folders = list(folders_above(source.path))
            stem = join(folders[min(int(node.level), len(folders)) - 1], node.module)
            stem = stem.removesuffix(node.module) + node.module.replace(".", "/")
            module = self._module_at(stem.rstrip("/"))
            if not module and (inner := self._module_at(join(stem.rstrip("/"), node.name))):
                return Bound((inner.definition,))
        else:
            module = self.module(node.module, source.folder)
        owner = module.definition if module else node.module
        return self._attribute(source, owner, node.name, depth) if node.name else Bound((owner,))

    def resolve(self, source: Source, ref: Ref, depth: int = 0) -> Bound:
        if ref == ABSENT:
            return Bound()
        node = source.facts.nodes[ref] if depth < MAX_DEPTH else None
        match node:
            case nodes.Definition(key):
                return Bound((Definition(source, key),))
            case nodes.Choice(options):
                return _either(self.resolve(source, one, depth + 1) for one in options)
            case nodes.Inherited() | nodes.Uncovered():
                return Bound((), is_sure=False)
            case nodes.Declared(_, value):
                return self.resolve(source, value, depth + 1)
            case nodes.Import():
                return self.imported(source, node, depth + 1)
            case nodes.Variable(scope, name) if scope == MODULE:
                found = self.member(source.definition, name, depth + 1)
                return found if found.things else Bound((f"builtins.{name}",))
            case nodes.Attribute(target, name):
                owners = self.resolve(source, target, depth + 1).things
                found = _either(self._attribute(source, one, name, depth + 1) for one in owners)
                if found.things:
                    return found
        return Bound((Expression(source, ref),))

    def _attribute(self, asker: Source, owner: Thing, name: str, depth: int) -> Bound:
        if isinstance(owner, str):
            inner = self.module(f"{owner}.{name}", asker.folder)
            return Bound((inner.definition if inner else f"{owner}.{name}",))
        if isinstance(owner, Expression) or owner.is_function:
            return Bound()
        found, path = self.member(owner, name, depth), owner.source.path
        if owner.key == MODULE and not found.things and path.endswith("__init__.py"):
            inner = self._module_at(join(parent(path), name))
            return Bound((inner.definition,)) if inner else found
        return found

    def stars(self, source: Source) -> Iterator[Thing]:
        for ref in source.facts.star_imports:
            yield from self.resolve(source, ref).things

    def names(self, holder: Definition) -> list[str]:
        """With those that a class inherits, and those that a module takes by star imports."""
        if holder.key != MODULE:
            return list({name: None for one in self.lineage(holder) for name in one.scope.names})
        source = holder.source
        if source not in self._names:
            self._names[source] = own = list(holder.scope.names)  # This ends a cycle.
            taken = (name for star in self.stars(source) for name in self._exported(star))
            self._names[source] = list(dict.fromkeys((*own, *taken)))
        return self._names[source]

    def names_among(
        self, holder: Definition, chosen: Callable[[Definition], list[str]]
    ) -> list[str]:
        """Those of `names` that are chosen from a module, or from a class or any of its ancestors.

        Thousands of classes can inherit the same hundreds of names, so `chosen` should remember.
        """
        holders = self.lineage(holder) if holder.is_class else [holder]
        return list({name: None for one in holders for name in chosen(one)})

    def own_names(self, holder: Definition) -> Iterable[str]:
        """As `names`, without those that a class inherits."""
        return self.names(holder) if holder.key == MODULE else holder.scope.names

    def _exported(self, module: Thing) -> list[str]:
        if not isinstance(module, Definition):
            return []
        facts = module.source.facts
        if facts.exported is not None and not facts.exports_more:
            return facts.exported
        return [name for name in self.names(module) if not name.startswith("_")]

    def member(self, holder: Definition, name: str, depth: int = 0) -> Bound:
        key = holder, name
        if (found := self._members.get(key)) is None:
            self._members[key] = _UNBOUND  # This ends a cycle.
            find = self._of_module if holder.key == MODULE else self._of_class
            found = self._members[key] = find(holder, name, depth)
        return found

    def _of_module(self, module: Definition, name: str, depth: int) -> Bound:
        source, scope = module.source, module.scope
        own = self.resolve(source, scope.names.get(name, ABSENT), depth)
        if name in scope.names and name not in scope.attributes:
            return own
        offering = (one for one in self.stars(source) if name in self._exported(one))
        taken = [self.member(one, name, depth + 1) for one in offering if type(one) is Definition]
        is_open = source.facts.has_conditional_star or any(
            type(one) is Definition and one.source.facts.exports_more for one in self.stars(source)
        )
        return _either([own, *taken], is_sure=name not in scope.names and not is_open)

    def _of_class(self, cls: Definition, name: str, depth: int) -> Bound:
        found: list[Bound] = []
        for ancestor in self.lineage(cls):
            if name in (names := ancestor.scope.names):
                found.append(self.resolve(ancestor.source, names[name], depth))
                if found[-1].is_sure and found[-1].things:
                    break
        return _either(found)

    def lineage(self, cls: Definition) -> list[Definition]:
        if cls not in self._lineages:
            self._lineages[cls] = [cls] + [
                Definition(source, key)
                for chunk in self.index.hierarchy.lineage(cls.chunk)[1:]
                if (source := self.sources.get(chunk.path))
                for key in source.keys.get(chunk.id, ())
            ]
        return self._lineages[cls]

    def leaves(self, things: Iterable[Thing]) -> list[Thing]:
        """The things themselves or, where they are lists, their items at any depth."""
        found, pending = [], list(dict.fromkeys(things))
        for thing in pending:
            match thing.node if isinstance(thing, Expression) else None:
                case nodes.Display(_, items):
                    inner = list(items)
                case nodes.Collection(_, value, added):
                    inner = [value, *(item for _, item in added)]
                case nodes.Binary("__add__" | "__iadd__", left, right):
                    inner = [left, right]
                case nodes.Derived("star" | "element", value):
                    inner = [value]
                case _:
                    found.append(thing)
                    continue
            assert isinstance(thing, Expression)
            more = (one for ref in inner for one in self.resolve(thing.source, ref).things)
            pending += [one for one in dict.fromkeys(more) if one not in pending]
        return found

    def texts(self, things: Iterable[Thing]) -> list[str | None]:
        """The strings among the leaves, with None for each leaf that is something else."""
        leaves = (one.node if type(one) is Expression else None for one in self.leaves(things))
        return [str(node.value) if type(node) is nodes.Text else None for node in leaves]

    def callees(self, source: Source, ref: Ref) -> list[Thing]:
        """What stands at the start of `f`, `f(...)` or `f(...)(...)`."""
        found, pending = [], list(self.resolve(source, ref).things)
        for thing in pending:
            if isinstance(thing, Expression) and type(node := thing.node) is nodes.Call:
                inner = self.resolve(thing.source, node.callee).things
                pending += [one for one in inner if one not in pending]
            else:
                found.append(thing)
        return found


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")
