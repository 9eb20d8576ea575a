"""What statements, queries and results hold. Each is an Outside with its model as argument."""

from __future__ import annotations

from ...infer import attributes, typings
from ...model.arguments import Arguments
from ...model.values import (
    LIST,
    TUPLE,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Instance,
    Outside,
    Value,
    by_position,
    container,
    known,
    union,
)
from ...model.world import World
from .. import objects
from ..interface import Framework

PACKAGES = ("sqlalchemy", "flask_sqlalchemy", "sqlmodel")

QUERY = "sqlalchemy.orm.Query()"
_SELECT = "sqlalchemy.Select()"
_RESULT = "sqlalchemy.Result()"  # Its elements are rows.
_SCALARS = "sqlalchemy.ScalarResult()"
_PAGE = "flask_sqlalchemy.pagination.Pagination()"
_HOLDERS = (QUERY, _SELECT, _RESULT, _SCALARS, _PAGE)

# Of a session, or of Flask-SQLAlchemy's `db`: what each gives of its first argument's model.
_STARTS = {
    **dict.fromkeys(("select", "insert", "update"), _SELECT),
    **dict.fromkeys(("execute", "stream"), _RESULT),
    **dict.fromkeys(("scalars", "stream_scalars", "exec"), _SCALARS),
    "query": QUERY,
    "paginate": _PAGE,
}
_ONE = frozenset((
    "first", "first_or_404", "get", "get_one", "get_or_404", "fetchone", "one", "one_or_404",
    "one_or_none",
))  # fmt: skip
_SCALAR = frozenset(("scalar", "scalar_one", "scalar_one_or_none"))
_MANY = frozenset(("all", "fetchall", "fetchmany"))
_CHAINED = frozenset((
    "autoflush", "correlate", "distinct", "enable_eagerloads", "except_", "execution_options",
    "filter", "filter_by", "from_statement", "group_by", "having", "intersect", "join", "join_from",
    "limit", "offset", "options", "order_by", "outerjoin", "params", "populate_existing",
    "reset_joinpoint", "returning", "select", "select_from", "slice", "tuples", "union",
    "union_all", "unique", "values", "where", "with_for_update", "with_parent", "with_session",
    "yield_per",
))  # fmt: skip


class Results(Framework):
    packages = PACKAGES

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        bases = [b for b in objects.outside_bases(world, receiver.id) if b.startswith(PACKAGES)]
        if type(receiver) is Instance and any(base.endswith("Query") for base in bases):
            model = union(receiver.arguments[:1]) or UNKNOWN
            return (Outside(f"{QUERY}.{name}", arguments=(model, (receiver,))),)
        return _query_of(world, Instance(receiver.id, True)) if bases and name == "query" else ()

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        is_page = receiver.name == _PAGE and name == "items"
        return (container(LIST, receiver.arguments[:1]),) if is_page else ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.startswith(PACKAGES):
            return ()
        return objects.likely(_result(callee, arguments))

    def contents(self, world: World, receiver: Instance | Builtin | Outside) -> Value:
        if type(receiver) is Instance:
            bases = objects.outside_bases(world, receiver.id) if receiver.arguments else ()
            is_query = any(b.startswith(PACKAGES) and b.endswith("Query") for b in bases)
            return receiver.arguments[0] if is_query else ()
        holder = _holder(receiver.name) if type(receiver) is Outside and receiver.arguments else ""
        return objects.likely(_element(holder, receiver.arguments[0])) if holder else ()


FRAMEWORK = Results()


def _result(callee: Outside, arguments: Arguments) -> Value:
    owner, _, name = callee.name.rpartition(".")
    holder = _holder(owner)
    if holder and name in ("with_entities", "with_only_columns"):
        return (Outside(holder, arguments=(_selected(arguments) or UNKNOWN,)),)
    if holder and callee.arguments:
        return _of_holder(holder, name, *callee.arguments[:2])
    if name == "merge":
        return arguments.at(0)
    if name in ("aliased", "with_polymorphic"):
        return tuple(atom for atom in arguments.at(0) if type(atom) is Class)
    if name not in _STARTS and name not in _ONE and name not in _SCALAR:
        return ()
    model = _selected(arguments) if name in ("select", "query") else _model_of(arguments.at(0))
    return (Outside(_STARTS[name], arguments=(model,)),) if model and name in _STARTS else model


def _selected(arguments: Arguments) -> Value:
    """One model's object, or a row of several."""
    if len(arguments.positional) < 2:
        return _model_of(arguments.at(0))
    row = tuple(_model_of(arguments.value(one)) or UNKNOWN for one in arguments.positional)
    return (by_position(TUPLE, row),) if any(map(known, row)) else ()


def _holder(name: str) -> str:
    """Which of them an object is, under whichever name its class was imported."""
    last = name.rpartition(".")[2].removeprefix("Async")
    found = (one for one in _HOLDERS if one.endswith(f".{last}"))
    return next(found, "") if name.startswith(PACKAGES) else ""


def _query_of(world: World, model: Instance) -> Value:
    """A query of a model, which is of its `query_class` if it has one."""
    classes = attributes.attribute(world, (Class(model.id, model.is_open),), "query_class")
    own = tuple(Instance(one.id, False, ((model,),)) for one in classes if type(one) is Class)
    return objects.likely(own or (Outside(QUERY, arguments=((model,),)),))


def _model_of(value: Value) -> Value:
    """An object of each model that is given as a class, or as what a statement selects."""
    held = (a.arguments[0] for a in value if type(a) is Outside and a.arguments and _holder(a.name))
    own = tuple(Instance(atom.id, True) for atom in value if type(atom) is Class)  # Polymorphic.
    return union([own, *held])


def _element(holder: str, model: Value) -> Value:
    is_row = any(type(atom) is Builtin for atom in model)
    if holder == _RESULT and not is_row:
        return (by_position(TUPLE, (model,)),)
    return model


def _first_column(model: Value) -> Value:
    return union(union(a.items[:1]) if type(a) is Builtin else (a,) for a in model)


def _of_holder(holder: str, name: str, model: Value, query: Value = ()) -> Value:
    if name in _ONE:
        return _element(holder, model)
    if name in _SCALAR:
        return _first_column(model)
    if name in _MANY:
        return (container(LIST, (_element(holder, model),)),)
    if name == "scalars":
        return (Outside(_SCALARS, arguments=(_first_column(model),)),)
    if name == "paginate":
        return (Outside(_PAGE, arguments=(model,)),)
    if name in _CHAINED:
        return query or (Outside(holder, arguments=(typings.shallow(model),)),)
    return ()
