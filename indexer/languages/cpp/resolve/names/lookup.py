"""What a name means where it is written.

This and `classes` lead to each other: a name may be a base's member, and a base is a name.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from indexer.incremental.memo import inferred, remembered
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts.written import AUTO, FUNCTION, TYPE_OF, Name, Part, Written, joined
from indexer.languages.cpp.paths import is_header

from ..model import channels, library
from ..model.channels import Class, Declaration, own_name, qualified_name
from ..model.types import BUILT_IN, UNKNOWN, Entity, Type, applied, core, guessed, qualified
from ..model.world import World, declared
from ..preprocessor.conditions import macros_named
from . import classes

TYPE_SPECS = specs.Class, specs.Alias, specs.Enum, specs.Namespace


class Found(Struct, frozen=True, gc=False):
    entities: tuple[Entity, ...] = ()
    is_visible: bool = True  # If not, no include is known to lead to them.


NOTHING = Found()


class Lookup:
    """Lookups from one scope of one file.

    Invariant: its caches hide reads, so one is never shared between remembered questions.
    """

    def __init__(
        self, world: World, path: str, scope: str, template: specs.Template = None
    ) -> None:
        self.world, self.path, self.scope = world, path, scope
        self.parameters = {one.name for one in template or ()}
        self.local_types: dict[str, Type] = {}
        self.local_usings: dict[str, Name] = {}
        self.local_directives: list[str] = []
        self._outer_names: list[tuple[dict[str, Type], dict[str, Name], list[str]]] = []
        self._levels = _levels(world, path, scope)
        self._types: dict[Written, Type] = {}
        self._found: dict[tuple[Name, bool], Found] = {}

    @property
    def owner(self) -> Type | None:
        """The innermost class around it."""
        return next((cls for _, cls in self._levels if cls), None)

    def enter(self, scope: str) -> None:
        """Look first among the classes that a function's body defines."""
        self._levels = ((scope, None), *self._levels)

    def specialise(self, cls: Type) -> None:
        """Take the innermost class to have these arguments, as in `void Box<int>::put() {}`."""
        self._levels = tuple((s, cls if c and c.name == cls.name else c) for s, c in self._levels)

    def add_alias(self, name: str, target: Written, *, is_type: bool) -> None:
        """A `using` or `typedef` in a body. `using namespace` has no name."""
        self._outer_names.append((self.local_types, self.local_usings, self.local_directives))
        if is_type:
            self.local_types = self.local_types | {name: self.type_of(target)}
        elif name:
            self.local_usings = self.local_usings | {name: target.name}
        elif (namespace := self.type_of(target)).sort == "namespace":
            self.local_directives = [*self.local_directives, namespace.name]
        self._types, self._found = {}, {}

    def drop_aliases(self, count: int) -> None:
        """The latest ones, at the end of their block."""
        self.local_types, self.local_usings, self.local_directives = self._outer_names[-count]
        del self._outer_names[-count:]
        self._types, self._found = {}, {}

    def type_of(self, written: Written) -> Type:
        if (known := self._types.get(written)) is None:
            base = self.named_type(written.name)
            known = qualified(base, written.pointers, written.is_const, written.reference)
            self._types[written] = known
        return known

    def arguments_of(self, part: Part) -> tuple[Type, ...]:
        return tuple([self.type_of(one) for one in part.arguments]) if part.arguments else ()

    def named_type(self, name: Name) -> Type:
        """A type, or a namespace."""
        first = name[0]
        holder = self._first_type(first, is_qualifier=len(name) > 1)
        for part in name[1:]:
            holder = self.type_in(holder, part.name, self.arguments_of(part))
        return holder

    def _first_type(self, part: Part, *, is_qualifier: bool) -> Type:
        name = part.name
        if name in BUILT_IN:
            return BUILT_IN[name]
        if name in self.local_types:
            return self.local_types[name]
        if name in self.parameters:
            return Type("parameter", name, is_dependent=True)
        if not name:
            return Type("namespace")
        if name == FUNCTION:
            return applied(Type("function"), self.arguments_of(part))
        if name == TYPE_OF and part.arguments:
            return replace(self.variable_type(part.arguments[0].name), category="")
        if name == AUTO or name == "?":
            return UNKNOWN
        if name[0].isdigit() or name in ("true", "false"):
            return Type("arithmetic", name)  # A template's argument that is a value.
        if name in self.local_usings and len(target := self.local_usings[name]) > 1:
            return self.named_type((*target[:-1], part))
        arguments, is_bare = self.arguments_of(part), part.arguments is None
        for scope, cls in self._levels:
            if cls and cls.declaration:
                if any(one.name == name for one in cls.declaration.spec.template or ()):
                    return Type("parameter", name, is_dependent=True)
                if cls.declaration.spec.name == name and is_bare:
                    return cls
            found = self._at_level(scope, cls, name, wants_type=True)
            if found.entities:
                return entity_type(self.world, self.path, found.entities, arguments)
        return self._undeclared_type(part, arguments, is_qualifier)

    def _undeclared_type(self, part: Part, arguments: tuple[Type, ...], is_qualifier: bool) -> Type:
        world, name = self.world, part.name
        aliases = {
            one.alias for one in macros_named(world, name) if world.sees(self.path, one.path)
        }
        if len(aliases) == 1 and (alias := aliases.pop()) and alias != name:
            *outer, last = alias.split("::")
            target = Written((*map(Part, outer), Part(last, part.arguments)))
            return _type_in_scope(world, self.path, self.scope, target)
        if name != "std" and not library.is_type_name(name):
            # A macro that could not be expanded may have opened its namespace.
            seen = [one for one in anywhere(world, name) if getattr(one.spec, "is_defined", False)]
            seen = [one for one in seen if world.sees(self.path, one.path)]
            if len({one.scope for one in seen}) == 1:
                return guessed(entity_type(world, self.path, [*map(Entity, seen)], arguments))
        if is_qualifier and not arguments and not library.is_type_name(name):
            return Type("namespace", name)
        return library.named_type("", name, arguments)

    def type_in(self, holder: Type, name: str, arguments: tuple[Type, ...]) -> Type:
        """`holder::name<arguments>`."""
        if holder.sort == "namespace":
            found = self._in_namespace(holder.name, name, wants_type=True)
            if found.entities:
                return entity_type(self.world, self.path, found.entities, arguments)
            return library.named_type(holder.name, name, arguments)
        if holder.sort == "outside" and holder.name and arguments and not holder.arguments:
            return library.named_type(holder.name, name, arguments)  # `py::class_<T>`, by an alias.
        return classes.member_type(self.world, holder, name, arguments)

    def variable_type(self, name: Name) -> Type:
        found = self.find(name).entities
        if found and isinstance(found[0].declaration.spec, specs.Variable):
            return classes.type_of_variable(self.world, found[0])
        return UNKNOWN

    def find(self, name: Name, *, wants_type: bool = False) -> Found:
        """The functions, variables or types that a name means."""
        if (known := self._found.get((name, wants_type))) is None:
            known = self._found[name, wants_type] = self._find(name, wants_type)
        return known

    def _find(self, name: Name, wants_type: bool) -> Found:
        last = name[-1].name
        if len(name) == 1 and len(target := self.local_usings.get(last, ())) > 1:
            name = target
        if len(name) > 1:
            holder = self.named_type(name[:-1]) if name[0].name or name[2:] else Type("namespace")
            if holder.sort == "class":
                return Found(classes.members(self.world, holder, last))
            is_scope = holder.sort in ("namespace", "enum")
            return self._in_namespace(holder.name, last, wants_type) if is_scope else NOTHING
        hidden = NOTHING
        for scope, cls in self._levels:
            found = self._at_level(scope, cls, last, wants_type)
            owner = found.entities[0].owner if found.entities else None
            # A base that depends on a parameter is searched only if nothing else has the name.
            is_deferred = cls and owner and owner.is_dependent and owner.name != cls.name
            if found.entities and found.is_visible and not is_deferred:
                return found
            hidden = hidden if hidden.entities else found
        return hidden

    def _at_level(self, scope: str, cls: Type | None, name: str, wants_type: bool) -> Found:
        if cls is None:
            more = self.local_directives if scope == self._levels[-1][0] else ()
            return self._in_namespace(scope, name, wants_type, more)
        found = classes.members(self.world, cls, name)
        if wants_type and found:
            found = tuple([one for one in found if isinstance(one.declaration.spec, TYPE_SPECS)])
        return Found(found)

    def _in_namespace(
        self, scope: str, name: str, wants_type: bool, more: Iterable[str] = ()
    ) -> Found:
        world, path = self.world, self.path
        seen: list[Entity] = []
        hidden: list[Entity] = []
        for namespace in (scope, *nominated(world, path, scope), *more):
            for one in declared(world, namespace, name):
                is_using = isinstance(one.spec, specs.Using)
                if wants_type and not (is_using or isinstance(one.spec, TYPE_SPECS)):
                    continue
                is_seen = not one.path or world.sees(path, one.path)
                if not is_using:
                    if is_seen or is_header(one.path) or not one.is_internal:
                        (seen if is_seen else hidden).append(Entity(one))
                elif is_seen:
                    seen += _used(world, one, wants_type)
        if hidden and seen and all(map(_is_forward, seen)):
            seen += [one for one in hidden if isinstance(one.declaration.spec, specs.Class)]
        elif wants_type:
            hidden = [one for one in hidden if is_header(one.declaration.path)]
        return Found(tuple(seen)) if seen or not hidden else Found(tuple(hidden), False)

    def in_namespaces(self, scopes: Iterable[str], name: str) -> list[Entity]:
        """What argument-dependent lookup adds."""
        return [
            Entity(one)
            for scope in scopes
            for one in declared(self.world, scope, name)
            if isinstance(one.spec, specs.Function) and self.world.sees(self.path, one.path)
        ]

    def functions_around(self, name: str) -> Sequence[Entity]:
        """The free functions of a name. A class's members do not hide an operator's."""
        for scope, cls in self._levels:
            found = NOTHING if cls else self._at_level(scope, None, name, False)
            if found.entities and found.is_visible:
                return found.entities
        return ()


def _is_forward(entity: Entity) -> bool:
    spec = entity.declaration.spec
    return isinstance(spec, specs.Class) and not (spec.is_defined and spec.pattern is None)


def context_of(world: World, declaration: Declaration) -> Lookup:
    """Where the types in a declaration are looked up."""
    scope = declaration.scope if declaration.context is None else declaration.context
    return Lookup(world, declaration.path, scope, getattr(declaration.spec, "template", None))


def entity_type(
    world: World, path: str, found: Sequence[Entity], arguments: tuple[Type, ...]
) -> Type:
    """The type that a lookup from the file at `path` found."""
    if len(found) > 1:
        best = min(_precedence(one.declaration) for one in found)
        owners = {one.declaration: one for one in found if _precedence(one.declaration) == best}
        rivals = world.preferred(path, list(owners))
        # Another configuration may have another type of this name.
        others = {one.declaration.spec for one in found if _is_rival(one.declaration, rivals[0])}
        is_guess = len({one.path for one in rivals}) > 1 or bool(others)
        return guessed(entity_type(world, path, [owners[rivals[0]]], arguments), is_guess)
    declaration, owner = found[0].declaration, found[0].owner
    spec = declaration.spec
    if isinstance(spec, specs.Class) and not (spec.is_defined or spec.template):
        return Type("outside", qualified_name(declaration))
    if isinstance(spec, specs.Class):
        template = Type("class", qualified_name(declaration), declaration=cast(Class, declaration))
        is_nested = owner is not None and bool(owner.arguments or owner.outer)
        return applied(template, arguments, owner if is_nested else None)
    if isinstance(spec, specs.Alias):
        bindings = classes.bindings_of(world, owner) if owner else {}
        if spec.template:
            bindings = bindings | classes.bound(world, declaration, arguments)
        return classes.substituted(world, _aliased(world, declaration), bindings)
    if isinstance(spec, specs.Namespace):
        return Type(
            "namespace", declaration.scope if spec.is_inline else qualified_name(declaration)
        )
    return Type("enum", qualified_name(declaration)) if isinstance(spec, specs.Enum) else UNKNOWN


def _precedence(declaration: Declaration) -> tuple[int, int, bool]:
    """A template's name means its primary definition, and `struct a` outranks `typedef ... a`."""
    spec = declaration.spec
    form = 0
    if isinstance(spec, specs.Class):
        form = 2 if spec.pattern is not None else 0 if spec.is_defined else 1
    return form, -min(declaration.likelihood, channels.LIKELY), not isinstance(spec, specs.Class)


def _is_rival(other: Declaration, chosen: Declaration) -> bool:
    is_definition = _precedence(other)[0] == 0 and other.spec != chosen.spec
    return is_definition and channels.NEVER < other.likelihood < channels.ALWAYS


@remembered
def anywhere(world: World, name: str) -> tuple[Declaration, ...]:
    """The functions and classes of a name, in any scope. Only guesses ask."""
    scopes = channels.DECLARERS.at("", name).read(world)
    return tuple([one for scope in scopes for one in declared(world, scope, name)])


@remembered
def _levels(world: World, path: str, scope: str) -> tuple[tuple[str, Type | None], ...]:
    """A scope and those around it, each with its class if it is one."""
    if not scope:
        return (("", None),)
    outer, _, last = scope.rpartition("::")
    around = _levels(world, path, outer)
    rivals = [
        cast(Class, one)
        for one in declared(world, outer, last.partition("<")[0])
        if isinstance(one.spec, specs.Class) and one.spec.is_defined and own_name(one.spec) == last
    ]
    own = [one for one in rivals if one.path == path]
    rivals = own or [one for one in rivals if is_header(one.path) or world.sees(path, one.path)]
    if not rivals:
        return ((scope, None), *around)
    return ((scope, classes.own_type(world.preferred(path, rivals)[0], around[0][1])), *around)


@inferred(on_exhaustion=UNKNOWN, on_recursion=UNKNOWN)
def _aliased(world: World, alias: Declaration) -> Type:
    assert isinstance(alias.spec, specs.Alias)
    return context_of(world, alias).type_of(alias.spec.type)


@inferred(on_exhaustion=UNKNOWN, on_recursion=UNKNOWN)
def _type_in_scope(world: World, path: str, scope: str, written: Written) -> Type:
    return Lookup(world, path, scope).type_of(written)


@inferred(on_exhaustion=())
def _used(world: World, using: Declaration, wants_type: bool) -> tuple[Entity, ...]:
    """What `using a::b` brings in. For an outside type, that is an alias of it."""
    assert isinstance(using.spec, specs.Using)
    target = using.spec.target
    found = context_of(world, using).find(target, wants_type=wants_type).entities
    if found or not (wants_type or library.is_type_name(target[-1].name)):
        return found
    return (Entity(replace(using, spec=specs.Alias(target[-1].name, Written(target)))),)


@remembered
def nominated(world: World, path: str, scope: str) -> tuple[str, ...]:
    """The namespaces that `using namespace` makes visible in a scope, at any remove."""
    found, pending = {scope: None}, [scope]
    while pending:
        holder = pending.pop()
        shared = channels.DIRECTIVES.at("", holder).read(world)
        own = () if is_header(path) else channels.OWN_DIRECTIVES.at(path, holder).read(world)
        for directive in (*own, *(one for one in shared if world.sees(path, one.path))):
            target = _namespace_named(world, holder, directive.target, tuple(found))
            if target is not None and target not in found:
                found[target] = None
                pending.append(target)
    return tuple(found)[1:]


def _namespace_named(world: World, scope: str, name: Name, earlier: Sequence[str]) -> str | None:
    """It is found without `Lookup`, which needs the answer to look for anything."""
    parts = scope.split("::") if scope and name[0].name else []
    outer = ["::".join(parts[:count]) for count in range(len(parts), -1, -1)]
    for start in (*outer, *earlier):
        current: str | None = start
        for part in name:
            if current is not None and part.name:
                current = _inner_namespace(world, current, part.name)
        if current is not None:
            return current
    return None


def _inner_namespace(world: World, scope: str, name: str) -> str | None:
    for one in declared(world, scope, name):
        if isinstance(one.spec, specs.Namespace):
            return scope if one.spec.is_inline else joined(scope, name)
    return None


def class_of(world: World, declaration: Declaration) -> Type | None:
    """The class that it is a member of, as that sees itself."""
    return _levels(world, declaration.path, declaration.scope)[0][1]


@remembered
def associated(world: World, type_: Type) -> tuple[str, ...]:
    """The namespaces in which an argument of this type has a function's name looked up."""
    found = [type_.name.rpartition("::")[0]] if type_.sort == "enum" else []
    for one in classes.ancestors(world, type_) if type_.sort == "class" else ():
        if cls := one.declaration:
            found.append(next(s for s, owner in _levels(world, cls.path, cls.scope) if not owner))
    found += [scope for one in type_.arguments for scope in associated(world, core(one))]
    return tuple(dict.fromkeys(found))
