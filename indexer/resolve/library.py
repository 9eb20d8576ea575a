"""Values that pass through the standard library, by its type table and by a few rules."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from indexer import stdlib
from indexer.resolve import (
    attributes,
    calls,
    containers,
    hierarchy,
    imports,
    typings,
)
from indexer.resolve.arguments import Arguments
from indexer.resolve.values import (
    BY_INFERENCE,
    DICT,
    MISSING,
    NONE,
    STR,
    TUPLE,
    UNKNOWN,
    Builtin,
    Class,
    Form,
    Function,
    Instance,
    Method,
    Outside,
    Partial,
    Property,
    Super,
    Template,
    Text,
    TypeVariable,
    Value,
    container,
    known,
    marks,
    union,
)
from indexer.resolve.world import World

Receiver = Builtin | Instance | Class
Rule = Callable[[World, Arguments], Value]

_NO_ARGUMENTS = Arguments()
_IDENTITY = Outside("functools.wraps()")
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
    if not isinstance(receiver, Instance):
        return receiver if isinstance(receiver, Builtin) else None
    order = hierarchy.mro(world, receiver.id)
    owner = owner or next((n for n in order if stdlib.member(n, "__getitem__")), "")
    if not owner:
        return None
    given = typings.arguments_as(world, receiver, owner) if owner in order else ()
    is_declared = bool(given) and not any(typings.has_hole(world, one) for one in given)
    return container(owner, given, origin="" if is_declared else receiver.id)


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
    if name in ("__getattribute__", "__getattr__") and isinstance(receiver, Instance):
        return UNKNOWN
    if name == "__subclasses__" and isinstance(receiver, Class):
        return (container("builtins.list", ((Class(receiver.id, True),),)),)
    if name in ("get", "pop", "setdefault") and is_mapping(method.owner):
        mapping = as_builtin(world, receiver, method.owner)
        if mapping:
            key = arguments.at(0, exact=True) if mapping.keys or mapping.origin else ()
            return union((containers.entry(world, mapping, key), arguments.at(1)))
    entry = stdlib.member(method.owner, name)
    if entry is None:
        return UNKNOWN
    stated = entry.result(len(arguments.positional))
    return _evaluate(world, stated, receiver, method.owner, arguments)


def elements(world: World, atom: Builtin) -> Value:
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
    if function == _IDENTITY:
        return arguments.at(0)
    entry = stdlib.lookup(function.name)
    rule = _RULES.get(entry.name if entry else function.name)
    if rule and (found := rule(world, arguments)):
        return found
    if entry is None:
        is_standard = stdlib.is_module(function.name.partition(".")[0])
        return UNKNOWN if is_standard else _third_party_result(function, arguments)
    if entry.name.endswith(".__new__"):
        return _new(world, arguments)
    if entry.kind == "variable":
        return calls.result(world, outside_value(world, function), arguments)
    owner = stdlib.lookup(function.name.rpartition(".")[0])
    receiver = Builtin(owner.name) if owner and owner.kind == "class" else None
    return _evaluate(world, entry.result(len(arguments.positional)), receiver, "", arguments)


def _third_party_result(function: Outside, arguments: Arguments) -> Value:
    made = Outside(f"{function.name[:_MAX_NAME]}()")
    if len(arguments.positional) == 1 and function.name.rpartition(".")[2].islower():
        # A function that takes one function is, as a rule, a decorator.
        given = [atom for atom in arguments.at(0) if type(atom) is Function]
        if given:
            return (*(Function(f.id, f.receiver, (made,)) for f in given), *BY_INFERENCE)
    return (made,)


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
        if name == "Self" and isinstance(receiver, Class):
            return (Instance(receiver.id, receiver.is_open),)
        if name == "Self":
            return (receiver,) if receiver else UNKNOWN
        if name in ("?", "builtins.type", "builtins.object"):
            return UNKNOWN
        return NONE if name == "None" else (Builtin(name),)
    given = tuple(_evaluate(world, t, receiver, owner, arguments) for t in inner if t[0] != "...")
    if name == "|":
        return union(given)
    if name == "builtins.type":
        return typings.classes_of(given[0])
    if name == TUPLE and len(given) == len(inner):
        return (container(name, ((),), tuple(range(len(given))), given),)
    return (container(name, given),)


def _from_argument(world: World, term: str, arguments: Arguments) -> Value:
    step = term.lstrip("@0123456789")
    value = arguments.at(int(term[1 : len(term) - len(step)])) or UNKNOWN
    if step in ("*", ".key"):
        found = containers.elements(world, value)
        if step == ".key" and not any(isinstance(a, Builtin) and is_mapping(a.name) for a in value):
            return containers.unpacked(world, found, 0)
        return found
    if step == "()":
        return calls.result(world, value, _NO_ARGUMENTS)
    if step == ".value":
        return containers.mapping_values(world, value)
    if step == ".await":
        return containers.derived(world, "await", value)
    return containers.derived(world, "enter", value) if step == ".enter" else value


def _new(_world: World, arguments: Arguments) -> Value:
    made = (Instance(a.id, a.is_open) for a in arguments.at(0) if isinstance(a, Class))
    return tuple(made) or UNKNOWN


def derived_class(world: World, arguments: Arguments) -> Value:
    """`type(name, bases, members)` behaves much as its first workspace base does."""
    bases = containers.elements(world, arguments.at(1))
    first = next((atom for atom in bases if isinstance(atom, Class)), None)
    return (first, *BY_INFERENCE) if first else ()


def _type(world: World, arguments: Arguments) -> Value:
    if len(arguments.positional) == 1:
        return typings.classes_of(arguments.at(0))
    return derived_class(world, arguments) or UNKNOWN


def _super(_world: World, arguments: Arguments) -> Value:
    classes = [atom for atom in arguments.at(0) if isinstance(atom, Class)]
    receivers = [atom for atom in arguments.at(1) if isinstance(atom, Class | Instance)]
    found = (Super(c.id, r) for c in classes for r in receivers or [Instance(c.id, True)])
    return tuple(found) or UNKNOWN


def _getattr(world: World, arguments: Arguments) -> Value:
    receiver = arguments.at(0)
    found = []
    for name in arguments.at(1, exact=True):
        if isinstance(name, Text):
            value = attributes.attribute(world, receiver, str(name.value))
            found.append(UNKNOWN if value == MISSING else value)
        elif isinstance(name, Template):
            found += [attributes.matching(world, atom, name) for atom in receiver]
        else:
            found.append(marks((name,)) or UNKNOWN)
    return union([*found, arguments.at(2)]) or UNKNOWN


def _cast(world: World, arguments: Arguments) -> Value:
    declared = typings.instances(world, arguments.at(0))
    if not typings.has_hole(world, declared):
        return declared
    if typings.has_variables(declared):
        return arguments.at(1)
    return typings.fill(world, declared, arguments.at(1))


def _partial(arguments: Arguments, *, is_method: bool) -> Value:
    # A partial of a partial is flattened, so that nesting cannot grow without end.
    count = len(arguments.positional) - 1
    callee = arguments.at(0)
    inner = [Partial(a.callee, min(a.count + count, 9)) for a in callee if isinstance(a, Partial)]
    direct = tuple(atom for atom in callee if not isinstance(atom, Partial))
    return (*inner, Partial(direct, count, is_method)) if direct else tuple(inner)


def _property(_world: World, arguments: Arguments) -> Value:
    getter, setter, deleter = (
        tuple(a for a in arguments.at(at) or arguments.named(name) if not isinstance(a, Property))
        for at, name in enumerate(("fget", "fset", "fdel"))
    )
    return (Property(getter, known(setter), known(deleter)),)


def _wrapped_in(wrapper: Outside) -> Rule:
    def rule(_world: World, arguments: Arguments) -> Value:
        return tuple(
            Function(a.id, a.receiver, union((a.wrapper, (wrapper,))))
            if isinstance(a, Function)
            else a
            for a in arguments.at(0)
        )

    return rule


def _type_variable(world: World, arguments: Arguments) -> Value:
    name = next((str(atom.value) for atom in arguments.at(0) if isinstance(atom, Text)), "?")
    return (TypeVariable(name, typings.instances(world, arguments.named("bound"))),)


def _dict(world: World, arguments: Arguments) -> Value:
    if arguments.positional or not arguments.keywords:
        return ()
    spread = arguments.spread()
    entries = {keyword: spread.value(one) for keyword, one in spread.keywords}
    rest = UNKNOWN if spread.is_spread else ()
    return (container(DICT, (STR, rest), tuple(entries), tuple(entries.values())),)


def _field(world: World, arguments: Arguments) -> Value:
    factory = arguments.named("default_factory") or arguments.named("factory")
    return union((arguments.named("default"), calls.result(world, factory, _NO_ARGUMENTS))) or NONE


def _cache(_world: World, arguments: Arguments) -> Value:
    functions = tuple(atom for atom in arguments.at(0) if isinstance(atom, Function | Class))
    return functions or (_IDENTITY,)


def _import_module(world: World, arguments: Arguments) -> Value:
    path = arguments.frame.path if arguments.frame else ""
    return union(
        imports.modules(world, path, name.value, 0)
        if isinstance(name, Text) and isinstance(name.value, str) and name.value[:1].isalpha()
        else UNKNOWN
        for name in arguments.at(0, exact=True)
    )


def _next(world: World, arguments: Arguments) -> Value:
    found = [
        calls.method_result(world, atom, "__next__")
        if isinstance(atom, Instance)
        else containers.elements(world, (atom,))
        for atom in arguments.at(0)
    ]
    return union([*found, arguments.at(1)])


def _chain(world: World, arguments: Arguments) -> Value:
    parts = [containers.elements(world, arguments.value(one)) for one in arguments.positional]
    return (container("itertools.chain", (union(parts),)),)


def _chain_from(world: World, arguments: Arguments) -> Value:
    inner = containers.elements(world, containers.elements(world, arguments.at(0)))
    return (container("itertools.chain", (inner,)),)


def _first(_world: World, arguments: Arguments) -> Value:
    return arguments.at(0)


_RULES: dict[str, Rule] = {
    "builtins.type": _type,
    "builtins.super": _super,
    "builtins.getattr": _getattr,
    "builtins.property": _property,
    "builtins.dict": _dict,
    "builtins.next": _next,
    "builtins.staticmethod": _wrapped_in(Outside("builtins.staticmethod")),
    "builtins.classmethod": _wrapped_in(Outside("builtins.classmethod")),
    "contextlib.contextmanager": _wrapped_in(Outside("contextlib.contextmanager")),
    "functools.singledispatch": _wrapped_in(Outside("functools.singledispatch")),
    "functools.cached_property": _property,
    "functools.partial": lambda world, arguments: _partial(arguments, is_method=False),
    "functools.partialmethod": lambda world, arguments: _partial(arguments, is_method=True),
    "functools.wraps": lambda world, arguments: (_IDENTITY,),
    "functools.update_wrapper": _first,
    "functools.cache": _cache,
    "functools.lru_cache": _cache,
    "itertools.chain": _chain,
    "itertools.chain.from_iterable": _chain_from,
    "typing.cast": _cast,
    "typing.TypeVar": _type_variable,
    "typing.NewType": lambda world, arguments: (Form(typings.instances(world, arguments.at(1))),),
    "importlib.import_module": _import_module,
    "_weakref.proxy": _first,
    **dict.fromkeys(("dataclasses.field", "attr.ib", "attr.field", "attrs.field"), _field),
    **dict.fromkeys(("dataclasses.replace", "attr.evolve", "attrs.evolve"), _first),
}
