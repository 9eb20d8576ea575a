"""Look an attribute up, as Python would, on everything that a receiver may be."""

from __future__ import annotations

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT

from ..model import channels
from ..model.arguments import Arguments
from ..model.ids import NO_ID, Id, Mro, id_of, is_workspace, path_of
from ..model.limits import MAX_CALLBACKS
from ..model.values import (
    BY_ARGUMENT,
    BY_INFERENCE,
    DICT,
    MISSING,
    NONE,
    STR,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Mark,
    Method,
    Module,
    Outside,
    Partial,
    Property,
    Super,
    Template,
    Text,
    TypeForm,
    Unknown,
    Url,
    Value,
    known,
    union,
)
from ..model.world import World
from . import (
    calls,
    class_statements,
    containers,
    dependencies,
    frames,
    generics,
    hierarchy,
    imports,
    library,
    members,
    outside,
    patches,
    records,
    stubs,
    subclasses,
    typings,
    widening,
)

_CODE = frozenset((Function, Property, Method))
_WITHOUT_PROPERTIES = frozenset((Unknown, Mark, Outside, Text, Template, Url))
_STRINGS = ("__name__", "__qualname__", "__module__", "__doc__")


def attribute(world: World, receiver: Value, name: str) -> Value:
    """The value of `receiver.name`."""
    if len(receiver) != 1:
        return _values(world, receiver, name) if len(receiver) <= MAX_CALLBACKS else UNKNOWN
    atom = receiver[0]
    if type(atom) is Mark or type(atom) is Unknown:
        return receiver if type(atom) is Mark else UNKNOWN
    found = _lookup(world, atom, name)
    for one in found:
        if type(one) is Property:
            return _computed(world, found)
    return found


@remembered
def _values(world: World, receiver: Value, name: str) -> Value:
    return _combined(world, [attribute(world, (atom,), name) for atom in receiver])


def lookup(world: World, receiver: Value, name: str) -> Value:
    """Like `attribute`, but a property is left as it is, bound and not yet run."""
    if len(receiver) == 1:
        return _lookup(world, receiver[0], name)
    return _lookups(world, receiver, name) if len(receiver) <= MAX_CALLBACKS else UNKNOWN


@remembered
def _lookups(world: World, receiver: Value, name: str) -> Value:
    return _combined(world, [_lookup(world, atom, name) for atom in receiver])


def has_property(world: World, receiver: Value, name: str) -> bool:
    """Whether `lookup` would find one."""
    for atom in receiver if len(receiver) <= MAX_CALLBACKS else ():
        if type(atom) not in _WITHOUT_PROPERTIES and Property in map(
            type, _lookup(world, atom, name)
        ):
            return True
    return False


def _combined(world: World, values: list[Value]) -> Value:
    value = union(values)
    if MISSING[0] in value and known(value):
        # The code must have ruled out the receivers that lack the name.
        value = union((tuple(atom for atom in value if atom != MISSING[0]), BY_INFERENCE))
    return widening.limit(world, value)


@remembered
def _computed(world: World, found: Value) -> Value:
    """With each bound property replaced by what its getter gives."""
    values = [
        calls.result(world, one.getter, Arguments(one.arguments[1:]))
        if type(one) is Property and one.arguments
        else (one,)
        for one in found
    ]
    return widening.limit(world, union(values))


@remembered
def _lookup(world: World, atom: Atom, name: str) -> Value:
    if type(atom) is Instance or type(atom) is Class:
        return world.frameworks.attribute(world, atom, name) or on_object(world, atom, name)
    match atom:
        case Module():
            return imports.module_attribute(world, atom, name)
        case Mark():
            return (atom,)
        case Outside():
            return on_outside(world, atom, name)
        case Text() | Template() | Url():
            return _lookup(world, widening.generalise((atom,))[0], name)
        case Builtin():
            if atom == NONE[0]:
                return ()
            found = records.field(atom, name) or world.frameworks.attribute(world, atom, name)
            return found or library.member(world, atom, atom.name, name)
        case Super():
            return _on_super(world, atom, name)
        case Function():
            return _on_function(world, atom, name)
        case Partial() if name == "func":
            return atom.callee
        case Property() if name in ("fget", "fset", "func"):
            return atom.setter if name == "fset" else atom.getter
        case Property() if name in ("setter", "getter", "deleter"):
            return (Outside(f"builtins.property.{name}"),)
        case Property() if atom.descriptor:
            return lookup(world, atom.descriptor, name)
        case TypeForm():
            return lookup(world, typings.classes_of(atom.instances), name)
    return UNKNOWN


def on_outside(world: World, owner: Outside, name: str) -> Value:
    found = world.frameworks.outside_attribute(world, owner, name)
    found = found or patches.on_outside(world, owner, name)
    return found or dependencies.attribute(world, owner, name) or (outside.attribute(owner, name),)


def _on_function(world: World, function: Function, name: str) -> Value:
    if name in _STRINGS:
        return STR
    if name in ("__wrapped__", "__func__"):
        return (Function(function.id),)
    if name == "__call__":
        return (function,)
    if name == "__self__" and function.receiver:
        return (function.receiver,)
    found = known(lookup(world, function.wrapper, name))
    return found or written(world, function.id, name) or UNKNOWN


def on_object(world: World, receiver: Instance | Class, name: str) -> Value:
    if name == "__class__":
        return patches.classes_of(world, (receiver,))
    mro = hierarchy.mro_of(world, receiver.id)
    owners = hierarchy.owners(world, mro, name)
    owner, assigners = owners.first, owners.assigners
    own = members.member(world, owner, name, receiver) if owner else ()
    values = [own, *_redefined(world, receiver, name)] if receiver.is_open else [own]
    is_code = bool(own) and _CODE.issuperset(map(type, own))
    if own and owner and is_workspace(owner) and _is_field(world, owner, name):
        is_code = False  # The value is only a default.
        if not _is_fixed(world, owner, name, own):
            values.append(BY_INFERENCE)
    # Code can be replaced only by the class's own methods, and only on an instance.
    may_be_assigned = not is_code or (assigners and type(receiver) is Instance)
    is_fixed = bool(owner) and _is_fixed(world, owner or "", name, own)
    if may_be_assigned and not is_fixed:
        for one in assigners:
            values.append(members.assigned(world, one, name, receiver))
        if not is_code:
            values.append(written(world, receiver.id, name))
    found = union(values)
    if len(found) > 1:
        found = widening.limit(world, _dispatched(world, found, own))
    if (is_code or not is_fixed) and widening.may_run_workspace_code(found):
        patched = patches.on_object(world, receiver, name, only_on_type=is_fixed)
        found = union((found, widening.limit(world, patched))) if patched else found
    opaque = hierarchy.opaque_base(mro)
    if known(found):
        return union((found, BY_INFERENCE)) if hierarchy.may_be_hidden(mro, owner) else found
    if found and (owner or not opaque):
        return union((found, UNKNOWN)) if Unknown() in found or opaque else found
    return _fallback(world, receiver, name, opaque)


def _is_field(world: World, owner: Id, name: str) -> bool:
    """Whether a constructor that is not written out may be given a value for a name."""
    header = world.header(owner)
    if name not in header.fields:
        return False
    return "generated_init" in header.traits or bool(
        hierarchy.opaque_base(hierarchy.mro_of(world, owner))
    )


def _is_fixed(world: World, owner: str, name: str, value: Value) -> bool:
    """Whether assignments cannot change what a member gives: a property, or a declared type."""
    if Property in map(type, value):
        return all(type(atom) is Property and not atom.arguments[1:] for atom in value)
    if not is_workspace(owner):
        return False
    node = world.bound_node(owner, name)
    return type(node) is nodes.Declared and members.is_fully_declared(world, owner, name)


def _redefined(world: World, receiver: Instance | Class, name: str) -> list[Value]:
    """What subclasses, and a Protocol's implementers, have under a name."""
    places = subclasses.redefiners(world, receiver.id, name)
    found = []
    if name in hierarchy.protocol_members(world, receiver.id):
        implementers = subclasses.implementers(world, receiver.id, name)
        places += tuple([subclasses.Redefiner(one, one) for one in implementers])
        found.append(BY_INFERENCE)
    for owner, host in places:
        if receiver.arguments and not generics.fits_arguments(world, host, receiver):
            continue
        narrower = type(receiver)(host, True)
        binding = world.binding(owner, name)
        if binding.member != ABSENT:
            found.append(members.member(world, owner, name, narrower))
        if binding.assigned != ABSENT and type(receiver) is Instance:
            found.append(members.assigned(world, owner, name, narrower))
    return found


def _dispatched(world: World, found: Value, own: Value) -> Value:
    """Drop the declarations that have implementations, and note what those stand in for."""
    functions = [_function_of(atom) for atom in found]
    if not any(functions):
        return found
    declarations = {one for one in functions if one and _is_declaration(world, one)}
    if declarations and not declarations.issuperset(filter(None, functions)):
        found = tuple([atom for atom in found if _function_of(atom) not in declarations])
    via = next(filter(None, map(_function_of, own)), NO_ID)
    return tuple([_through(atom, via) for atom in found]) if via else found


def _function_of(atom: Atom) -> Id:
    if type(atom) is Property and atom.getter and not atom.arguments[1:]:
        atom = atom.getter[0]
    return atom.id if type(atom) is Function else NO_ID


def _through(atom: Atom, via: Id) -> Atom:
    if type(atom) is Function and atom.receiver and atom.id != via:
        return Function(atom.id, atom.receiver, atom.wrapper, via)
    if type(atom) is Property:
        getter = tuple(_through(one, via) for one in atom.getter)
        return Property(getter, atom.setter, atom.deleter, atom.descriptor, atom.arguments)
    return atom


def _is_declaration(world: World, function: Id) -> bool:
    scope = world.header(function)
    if "abstract" in scope.traits:
        return True
    if scope.kind != "method" or not scope.is_placeholder:
        return False
    return hierarchy.is_protocol(world, id_of(path_of(function), scope.parent))


def _fallback(world: World, receiver: Instance | Class, name: str, opaque: str | None) -> Value:
    """What Python tries when no class has the name."""
    if inherited := world.frameworks.inherited(world, receiver, name):
        return inherited
    for ancestor in _stubbed(world, hierarchy.mro_of(world, receiver.id)):
        if declared := frames.declared_in_stub(world, ancestor, name):
            return declared
    if type(receiver) is Instance and containers.is_typed_dict(world, receiver):
        return (Method(receiver, DICT, name),)
    if type(receiver) is Class:
        if name in _STRINGS:
            return STR
        meta = class_statements.metaclass(world, receiver.id)
        owner = meta and hierarchy.first_owner(world, hierarchy.mro_of(world, meta), name)
        if meta and owner:
            return members.member(world, owner, name, Instance(meta))
        if stdlib.member("builtins.type", name) and not stdlib.member(hierarchy.OBJECT, name):
            return library.member(world, receiver, "builtins.type", name)
    elif receiver.is_open:
        # A mixin's host may inherit the name from outside.
        for mro in subclasses.joined_mros(world, receiver.id):
            owner = hierarchy.first_owner(world, mro, name)
            if owner and not is_workspace(owner):
                return library.member(world, receiver, owner, name)
    if stdlib.member(hierarchy.OBJECT, name) and not opaque:
        return library.member(world, receiver, hierarchy.OBJECT, name)
    hook = members.special(world, receiver, "__getattr__")
    if hook:
        return (Property(hook, arguments=((receiver,), (Text(name),))), *UNKNOWN)
    if opaque:
        return _from_third_party(world, receiver, name, opaque)
    return written(world, receiver.id, name, by_anyone=True) or MISSING


def _from_third_party(world: World, receiver: Instance | Class, name: str, base: str) -> Value:
    if base == hierarchy.UNKNOWN_BASE:
        return UNKNOWN
    return dependencies.inherited(world, receiver, name, base) or (Outside(f"{base}.{name}"),)


@remembered
def _stubbed(world: World, mro: Mro) -> list[Id]:
    return [one for one in hierarchy.inside(mro) if stubs.stub_of(world, one)]


def _on_super(world: World, atom: Super, name: str) -> Value:
    receiver = atom.receiver
    mros = [hierarchy.mro_of(world, receiver.id)]
    if atom.after not in mros[0]:
        mros = [hierarchy.mro_of(world, atom.after)]
    if receiver.is_open:
        mros += subclasses.joined_mros(world, receiver.id)
    rests = dict.fromkeys(o[o.index(atom.after) + 1 :] for o in mros if atom.after in o)
    owners = dict.fromkeys(_next_owner(world, rest, name) for rest in rests)
    values = [
        members.member(world, owner, name, receiver)
        if is_workspace(owner) or stdlib.ancestors(owner)
        else UNKNOWN
        if owner == hierarchy.UNKNOWN_BASE
        else world.frameworks.inherited(world, receiver, name)
        or _from_third_party(world, receiver, name, owner)
        for owner in owners
        if owner
    ]
    found = union(values)
    if widening.may_run_workspace_code(found):
        above = [type(receiver)(one) for rest in rests for one in hierarchy.inside(rest)[:1]]
        found = union([found, *(patches.on_class(world, one, name) for one in above)])
        is_unsure = receiver.is_open and patches.has_unseen_subclass(world, receiver.id)
        if is_unsure or any(
            hierarchy.may_be_hidden(rest, _next_owner(world, rest, name)) for rest in rests
        ):
            found = union((found, BY_INFERENCE))
    return found or MISSING


def _next_owner(world: World, rest: Mro, name: str) -> str | None:
    found = hierarchy.first_owner(world, rest, name) or hierarchy.opaque_base(rest)
    return found or (hierarchy.OBJECT if stdlib.member(hierarchy.OBJECT, name) else None)


def written(world: World, owner: Id, name: str, *, by_anyone: bool = False) -> Value:
    """What other code assigns to this attribute of a class, a related class or a function.

    `by_anyone` counts assignments whose receiver is unknown or unrelated.
    """
    by_owner = _writes(world, world.projects.of(owner), name)
    if not by_owner:
        return ()
    if by_anyone:
        found = by_owner.get(None, ())
    else:
        mro = hierarchy.mro_of(world, owner)
        found = union(
            value
            for one, value in by_owner.items()
            if isinstance(one, str)
            and is_workspace(one)
            and (one in mro or owner in hierarchy.mro_of(world, one))
        )
    return widening.limit(world, found) + BY_ARGUMENT if found else ()


@remembered
def _writes(world: World, project: str, name: str) -> dict[str | int | None, Value]:
    found: dict[str | int | None, list[Atom]] = {}
    for entry in channels.WRITES.at(project, name).read(world):
        found.setdefault(entry.key, []).append(entry.atom)
    return {owner: tuple(atoms) for owner, atoms in found.items()}


def named_by(world: World, receiver: Value, names: Value) -> Value:
    """The attributes that a computed name may fetch."""
    found = []
    for name in names:
        if type(name) is Text:
            value = attribute(world, receiver, str(name.value))
            found.append(UNKNOWN if value == MISSING else value)
        elif type(name) is Template:
            found += [_matching(world, atom, name) for atom in receiver]
        else:
            found.append((name,) if type(name) is Mark else UNKNOWN)
    return union(found)


@remembered
def _matching(world: World, atom: Atom, template: Template) -> Value:
    """Every attribute whose name fits a template, as `getattr` may fetch it."""
    if type(atom) is Instance or type(atom) is Class:
        owners = list(hierarchy.inside(hierarchy.mro_of(world, atom.id)))
        if atom.is_open:
            owners += subclasses.relatives(world, atom.id)
    elif type(atom) is Module and atom.source:
        owners = [id_of(atom.source, MODULE)]
    else:
        return (atom,) if type(atom) is Mark else UNKNOWN
    ends = template.prefix, template.suffix
    fitting = dict.fromkeys(n for owner in owners for n in world.bound_names(owner, *ends))
    found = known(union(attribute(world, (atom,), name) for name in fitting))
    label = f"{template.prefix}*{template.suffix}"
    return (*found, Mark("collection", label, "getattr")) if found else UNKNOWN
