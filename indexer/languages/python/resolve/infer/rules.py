"""Outside functions whose result no table of types can state."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT

from ..model.arguments import Arguments
from ..model.ids import id_of
from ..model.values import (
    DICT,
    LIST,
    NONE,
    STR,
    TUPLE,
    UNKNOWN,
    Builtin,
    Class,
    Function,
    Instance,
    ItemKey,
    Outside,
    Partial,
    Property,
    Super,
    Text,
    TypeForm,
    TypeVariable,
    Value,
    by_position,
    container,
    known,
    union,
)
from ..model.world import World
from . import attributes, calls, containers, library, modules, patches, records, typings

Rule = Callable[[World, Arguments], Value]

IDENTITY = Outside("functools.wraps()")


def _type(world: World, arguments: Arguments) -> Value:
    if len(arguments.positional) == 1:
        return patches.classes_of(world, arguments.at(0))
    return library.derived_class(world, arguments) or UNKNOWN


def _super(_world: World, arguments: Arguments) -> Value:
    classes = [atom for atom in arguments.at(0) if type(atom) is Class]
    receivers = [atom for atom in arguments.at(1) if type(atom) is Class or type(atom) is Instance]
    found = (Super(c.id, r) for c in classes for r in receivers or [Instance(c.id, True)])
    return tuple(found) or UNKNOWN


def _getattr(world: World, arguments: Arguments) -> Value:
    found = attributes.named_by(world, arguments.at(0), arguments.at(1, exact=True))
    return union((found, arguments.at(2))) or UNKNOWN


def _cast(world: World, arguments: Arguments) -> Value:
    declared = typings.instances(arguments.at(0))
    if not typings.has_hole(world, declared):
        return declared
    if typings.has_variables(declared):
        return arguments.at(1)
    return typings.fill(declared, arguments.at(1))


def _partial(arguments: Arguments, *, is_method: bool) -> Value:
    # A partial of a partial is flattened, so that nesting cannot grow without end.
    count = len(arguments.positional) - 1
    callee = arguments.at(0)
    inner = [Partial(a.callee, min(a.count + count, 9)) for a in callee if type(a) is Partial]
    direct = tuple(atom for atom in callee if type(atom) is not Partial)
    return (*inner, Partial(direct, count, is_method)) if direct else tuple(inner)


def _property(_world: World, arguments: Arguments) -> Value:
    getter, setter, deleter = (
        tuple(a for a in arguments.at(at) or arguments.named(name) if type(a) is not Property)
        for at, name in enumerate(("fget", "fset", "fdel"))
    )
    return (Property(getter, known(setter), known(deleter)),)


def _wrapped_in(wrapper: Outside) -> Rule:
    def rule(_world: World, arguments: Arguments) -> Value:
        return tuple(
            Function(a.id, a.receiver, union((a.wrapper, (wrapper,)))) if type(a) is Function else a
            for a in arguments.at(0)
        )

    return rule


def _type_variable(world: World, arguments: Arguments) -> Value:
    name = next((str(atom.value) for atom in arguments.at(0) if type(atom) is Text), "?")
    constraints = [arguments.value(one) for one in arguments.positional[1:]]
    bound = typings.instances(union([arguments.named("bound"), *constraints]))
    return (TypeVariable(name, bound),)


def _dict(world: World, arguments: Arguments) -> Value:
    if not arguments.keywords:
        return ()
    spread = arguments.spread()
    entries = {keyword: spread.value(one) for keyword, one in spread.keywords}
    rest = containers.mapping_values(world, arguments.at(0)) + (UNKNOWN if spread.is_spread else ())
    return (container(DICT, (STR, rest), tuple(entries), tuple(entries.values())),)


def _field(world: World, arguments: Arguments) -> Value:
    factory = arguments.named("default_factory") or arguments.named("factory")
    return union((arguments.named("default"), calls.result(world, factory, Arguments()))) or NONE


def _cache(_world: World, arguments: Arguments) -> Value:
    functions = tuple(
        atom for atom in arguments.at(0) if type(atom) is Function or type(atom) is Class
    )
    return functions or (IDENTITY,)


def _import_module(world: World, arguments: Arguments) -> Value:
    given = dict(zip(("name", "package"), arguments.positional, strict=False))
    given |= arguments.keywords
    name, package = given.get("name"), given.get("package", ABSENT)
    if arguments.frame and isinstance(name, int) and isinstance(package, int):
        return modules.named(world, arguments.frame, name, package)
    return UNKNOWN


def _import(world: World, arguments: Arguments) -> Value:
    """`__import__` gives the top package, unless it is asked for names from the module."""
    frame = arguments.frame
    names = ("name", "globals", "locals", "fromlist", "level")
    given = dict(zip(names, arguments.positional, strict=False), **dict(arguments.keywords))
    levels, fromlist = arguments.value(given.get("level", (Text(0),))), given.get("fromlist")
    if frame is None or len(levels) != 1 or type(levels[0]) is not Text:
        return UNKNOWN
    listed = frame.nodes[fromlist] if isinstance(fromlist, int) else nodes.Display("list", ())
    is_empty = listed == nodes.Constant("None") or getattr(listed, "items", None) == ()
    level, found = levels[0].value, []
    for atom in arguments.at(0, exact=True):
        dotted = str(atom.value) if type(atom) is Text else ""
        if not (modules.is_name(dotted) and dotted and isinstance(level, int)):
            return UNKNOWN
        wanted = [] if is_empty else [dotted]
        if is_empty or type(listed) is not nodes.Display:
            wanted.append(dotted.partition(".")[0])
        found += [modules.find(world, frame.path, one, max(level, 0)) for one in wanted]
    return union(found)


def _method_type(_world: World, arguments: Arguments) -> Value:
    receivers = [a for a in arguments.at(1) if type(a) is Instance or type(a) is Class]
    receiver = receivers[0] if len(receivers) == 1 else None
    if receiver is None:
        return (Partial(arguments.at(0), 1),)
    return tuple(
        Function(one.id, receiver, one.wrapper) if type(one) is Function else UNKNOWN[0]
        for one in arguments.at(0)
    )


def _next(world: World, arguments: Arguments) -> Value:
    found = [
        calls.method_result(world, atom, "__next__")
        if type(atom) is Instance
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


def _rows(name: str) -> Rule:
    """An iterator of tuples, each with one element of every argument."""

    def rule(world: World, arguments: Arguments) -> Value:
        if arguments.has_stars() or arguments.named("repeat"):
            return ()
        row = tuple(containers.elements(world, arguments.value(a)) for a in arguments.positional)
        return (container(name, ((by_position(TUPLE, row),),)),)

    return rule


def _gather(world: World, arguments: Arguments) -> Value:
    given = (arguments.value(one) for one in arguments.positional)
    results = tuple(containers.derived(world, "await", value) for value in given)
    done = (
        container(LIST, (union(results),)) if arguments.has_stars() else by_position(TUPLE, results)
    )
    return (container("typing.Awaitable", ((done,),)),)


def _anext(world: World, arguments: Arguments) -> Value:
    item = union((containers.elements(world, arguments.at(0), is_async=True), arguments.at(1)))
    return (container("typing.Awaitable", (item,)),)


def _globals(_world: World, arguments: Arguments) -> Value:
    path = arguments.frame.path if arguments.frame else ""
    return (container(DICT, (STR, UNKNOWN), origin=id_of(path, containers.GLOBALS)),)


def _record_class(world: World, arguments: Arguments) -> Value:
    """`namedtuple(name, fields)` or `NamedTuple(name, pairs)`."""
    listed = arguments.at(1) or arguments.named("field_names")
    fields: dict[ItemKey, Value] = {}
    for atom in (
        listed if all(type(a) is Text for a in listed) else containers.elements(world, listed)
    ):
        if type(atom) is Text:
            fields |= dict.fromkeys(str(atom.value).replace(",", " ").split(), ())
        elif type(atom) is Builtin and len(atom.items) == 2:
            for name in (one.value for one in atom.items[0] if type(one) is Text):
                fields[name] = known(typings.instances(atom.items[1]))
    return (container(records.RECORD_CLASS, (), tuple(fields), tuple(fields.values())),)


def _first(_world: World, arguments: Arguments) -> Value:
    return arguments.at(0)


def rule_for(name: str) -> Rule | None:
    return _by_canonical_name().get(_canonical(name))


@cache
def _by_canonical_name() -> dict[str, Rule]:
    return {_canonical(name): rule for name, rule in RULES.items()}


def _canonical(name: str) -> str:
    entry = stdlib.lookup(name)
    return entry.name if entry else name


# By any name that the function can be imported under.
RULES: dict[str, Rule] = {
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
    "functools.wraps": lambda world, arguments: (IDENTITY,),
    "functools.update_wrapper": _first,
    "functools.cache": _cache,
    "functools.lru_cache": _cache,
    "itertools.chain": _chain,
    "itertools.chain.from_iterable": _chain_from,
    "itertools.product": _rows("itertools.product"),
    "itertools.zip_longest": _rows("itertools.zip_longest"),
    "asyncio.gather": _gather,
    "builtins.anext": _anext,
    "builtins.globals": _globals,
    "collections.namedtuple": _record_class,
    "typing.NamedTuple": _record_class,
    "types.MethodType": _method_type,
    "types.SimpleNamespace": records.namespace,
    **dict.fromkeys(
        ("attr.Factory", "attrs.Factory"),
        lambda world, arguments: calls.result(world, arguments.at(0), Arguments()),
    ),
    "six.with_metaclass": lambda world, arguments: arguments.at(1),
    "typing.cast": _cast,
    "typing.TypeVar": _type_variable,
    "typing.NewType": lambda world, arguments: (TypeForm(typings.instances(arguments.at(1))),),
    "importlib.import_module": _import_module,
    "builtins.__import__": _import,
    "weakref.proxy": _first,
    **dict.fromkeys(("dataclasses.field", "attr.ib", "attr.field", "attrs.field"), _field),
    **dict.fromkeys(("dataclasses.replace", "attr.evolve", "attrs.evolve"), _first),
}
