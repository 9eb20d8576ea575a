"""Values that pass through the standard library, by its table of types."""

from __future__ import annotations

from functools import cache

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib

from ..model.arguments import Arguments
from ..model.ids import NO_ID
from ..model.values import (
    BY_INFERENCE,
    MISSING,
    NONE,
    STR,
    TUPLE,
    UNKNOWN,
    WORKSPACE_ATOMS,
    Builtin,
    Class,
    Function,
    Instance,
    Method,
    Outside,
    Value,
    by_position,
    container,
    known,
    union,
)
from ..model.world import World
from . import calls, containers, dependencies, generics, hierarchy, outside, rules, typings

Receiver = Builtin | Instance | Class

_NO_ARGUMENTS = Arguments()
_MAX_NAME = 120


@cache
def is_mapping(class_name: str) -> bool:
    return "typing.Mapping" in stdlib.ancestors(class_name)


@cache
def is_mutable(class_name: str) -> bool:
    return any(name.startswith("typing.Mutable") for name in stdlib.ancestors(class_name))


def may_be_class(atom: Outside) -> bool:
    entry = stdlib.lookup(atom.name)
    if entry is None:
        return not atom.name.endswith(")")
    return entry.kind == "class" or entry.name.startswith("typing.")


def outside_value(world: World, atom: Outside) -> Value:
    """An outside variable as an object of its type, where that is known."""
    entry = stdlib.lookup(atom.name)
    if entry is None or entry.kind != "variable":
        return (atom,)
    return known(_evaluate(world, entry.type, None, "", _NO_ARGUMENTS)) or UNKNOWN


def as_builtin(world: World, receiver: Receiver, owner: str = "") -> Builtin | None:
    """An instance seen as its standard container base. What it holds is kept under its class."""
    if type(receiver) is not Instance:
        return receiver if type(receiver) is Builtin else None
    return _as_base(world, receiver, owner)


@remembered
def _as_base(world: World, receiver: Instance, owner: str) -> Builtin | None:
    mro = hierarchy.mro_of(world, receiver.id)
    owner = owner or next((n for n in mro if stdlib.member(n, "__getitem__")), "")
    if not owner:
        return None
    given = generics.arguments_as(world, receiver, owner) if owner in mro else ()
    is_declared = bool(given) and not any(typings.has_hole(world, one) for one in given)
    return container(owner, given, origin=NO_ID if is_declared else receiver.id)


def member(world: World, receiver: Receiver, owner: str, name: str) -> Value:
    entry = stdlib.member(owner, name)
    if entry is None:
        if not stdlib.ancestors(owner):
            return (Outside(f"{owner}.{name}"),)
        return (
            UNKNOWN if stdlib.is_abstract(owner) or stdlib.member(owner, "__getattr__") else MISSING
        )
    if entry.kind == "function":
        return (Method(receiver, owner, name),)
    if entry.kind == "variable":
        return _evaluate(world, entry.type, receiver, owner, _NO_ARGUMENTS)
    return (Outside(entry.name),)


def method_result(world: World, method: Method, arguments: Arguments) -> Value:
    receiver, name = method.receiver, method.name
    if name == "__new__":
        return _new(world, arguments)
    if name in ("__getattribute__", "__getattr__") and type(receiver) is Instance:
        return UNKNOWN
    if name == "__subclasses__" and type(receiver) is Class:
        return (container("builtins.list", ((Class(receiver.id, True),),)),)
    if name in ("__enter__", "__aenter__") and method.owner.startswith("contextlib.Abstract"):
        entered: Value = (receiver,) if type(receiver) is Instance else ()
        if entered:
            return entered if name == "__enter__" else (container("typing.Awaitable", (entered,)),)
    if name == "submit" and "concurrent.futures._base.Executor" in stdlib.ancestors(method.owner):
        done = calls.result(world, arguments.at(0), arguments.shifted(-1))
        return (container("concurrent.futures._base.Future", (done,)),)
    if name in ("get", "pop", "setdefault") and is_mapping(method.owner):
        if type(receiver) is Instance and containers.is_typed_dict(world, receiver):
            return containers.typed_entry(world, receiver, arguments.at(0, exact=True))
        mapping = as_builtin(world, receiver, method.owner)
        if mapping:
            key = arguments.at(0, exact=True) if mapping.keys or mapping.origin else ()
            default = arguments.at(1)
            if name == "setdefault":
                default = containers.held_by(mapping, default)
            return union((containers.entry(world, mapping, key), default))
    entry = stdlib.member(method.owner, name)
    if entry is None:
        return UNKNOWN
    stated = entry.result(len(arguments.positional))
    return _evaluate(world, stated, receiver, method.owner, arguments)


def elements(world: World, atom: Builtin) -> Value:
    if atom.name == "typing.IO":
        return (*STR, Builtin("builtins.bytes"))  # Its type parameter allows nothing else.
    entry = stdlib.member(atom.name, "__iter__") or stdlib.member(atom.name, "__aiter__")
    if entry is None:
        return containers.type_argument(world, atom, 0)
    name, inner = entry.result(0)
    if name == "Self":
        following = stdlib.member(atom.name, "__next__")
        inner = (following.result(0),) if following else ()
    return _evaluate(world, inner[0], atom, atom.name, _NO_ARGUMENTS) if inner else UNKNOWN


def item(world: World, atom: Builtin) -> Value:
    """What a subscript that is no slice gives."""
    if is_mapping(atom.name):
        return containers.type_argument(world, atom, 1)
    if "typing.Sequence" in stdlib.ancestors(atom.name):
        return elements(world, atom)
    return method_result(world, Method(atom, atom.name, "__getitem__"), Arguments((UNKNOWN,)))


def function_result(world: World, function: Outside, arguments: Arguments) -> Value:
    if function == rules.IDENTITY:
        return arguments.at(0)
    entry = stdlib.lookup(function.name)
    rule = rules.rule_for(function.name)
    if rule and (found := rule(world, arguments)):
        return found
    if function.name.startswith("unittest.mock."):
        return (Outside("unittest.mock.Mock()"),)
    if entry is None:
        is_standard = stdlib.is_module(function.name.partition(".")[0])
        return UNKNOWN if is_standard else _third_party_result(world, function, arguments)
    if entry.name.endswith(".__new__"):
        return _new(world, arguments)
    if entry.kind == "variable":
        return calls.result(world, outside_value(world, function), arguments)
    owner = stdlib.lookup(function.name.rpartition(".")[0])
    receiver = Builtin(owner.name) if owner and owner.kind == "class" else None
    return _evaluate(world, entry.result(len(arguments.positional)), receiver, "", arguments)


def _third_party_result(world: World, function: Outside, arguments: Arguments) -> Value:
    made = Outside(f"{function.name[:_MAX_NAME]}()")
    if len(arguments.positional) == 1 and function.name.rpartition(".")[2].islower():
        # A function that takes one function is, as a rule, a decorator.
        given = [atom for atom in arguments.at(0) if type(atom) is Function]
        if given:
            return (*(Function(f.id, f.receiver, (made,)) for f in given), *BY_INFERENCE)
    elif len(arguments.positional) == 1 and WORKSPACE_ATOMS.intersection(
        map(type, arguments.at(0))
    ):
        made = outside.handed_back(made)  # It may be a proxy for what it is given.
    return dependencies.result(world, function, arguments, made) or (made,)


def _evaluate(
    world: World, stated: stdlib.Type, receiver: Receiver | None, owner: str, arguments: Arguments
) -> Value:
    name, inner = stated
    if name[0] == "@":
        return _from_argument(world, name, arguments)
    if name[0] == "$":
        base = as_builtin(world, receiver, owner) if receiver else None
        return containers.type_argument(world, base, int(name[1:])) if base else UNKNOWN
    if not inner:
        if name == "Self" and type(receiver) is Class:
            return (Instance(receiver.id, receiver.is_open),)
        if name == "Self":
            return (receiver,) if receiver else UNKNOWN
        if name in ("?", "builtins.type", "builtins.object"):
            return UNKNOWN
        return NONE if name == "None" else (Builtin(name),)
    given = tuple([_evaluate(world, t, receiver, owner, arguments) for t in inner if t[0] != "..."])
    if name == "|":
        return union(given)
    if name == "builtins.type":
        return typings.classes_of(given[0])
    if name == TUPLE and len(given) == len(inner):
        return (by_position(name, given),)
    return (container(name, given),)


def _from_argument(world: World, term: str, arguments: Arguments) -> Value:
    step = term.lstrip("@0123456789")
    value = arguments.at(int(term[1 : len(term) - len(step)])) or UNKNOWN
    if step in ("*", ".key"):
        found = containers.elements(world, value)
        if step == ".key" and not any(type(a) is Builtin and is_mapping(a.name) for a in value):
            return containers.unpacked(world, found, 0)
        return found
    if step == "()":
        return calls.result(world, value, _NO_ARGUMENTS)
    if step == ".value":
        return containers.mapping_values(world, value)
    if step == ".await":
        return containers.derived(world, "await", value)
    return containers.derived(world, "enter", value) if step == ".enter" else value


def _new(world: World, arguments: Arguments) -> Value:
    made = [Instance(a.id, a.is_open) for a in arguments.at(0) if type(a) is Class]
    return union([(one, *hierarchy.made_by(world, one.id)) for one in made]) or UNKNOWN


def derived_class(world: World, arguments: Arguments) -> Value:
    """`type(name, bases, members)` behaves much as its workspace bases do."""
    bases = tuple([a for a in containers.elements(world, arguments.at(1)) if type(a) is Class])
    return bases and (*bases, *BY_INFERENCE)
