"""Django: the fields that keywords and strings name, as `filter(shelf__name="a")` names two."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, NodeTable, Ref
from indexer.vocabulary import Access

from ...infer import attributes, hierarchy, outside
from ...infer.frames import Frame
from ...model.ids import Id, id_of, name_of
from ...model.values import UNKNOWN, Builtin, Class, Instance, Value, known, union
from ...model.world import World
from .. import objects
from ..calls import Call
from ..interface import Framework, NamedVariable
from ..keywords import keys, keywords
from .querysets import model_of, role_of


def _with_async(*names: str) -> tuple[str, ...]:
    return (*names, *(f"a{name}" for name in names))


_SHORTCUTS = _with_async("get_object_or_404", "get_list_or_404")
_READ: tuple[Access, ...] = ("read",)
_WRITE: tuple[Access, ...] = ("write",)
# What each does to the fields that its keywords name.
_BY_KEYWORD = {
    **dict.fromkeys(("filter", "exclude", *_with_async("get"), *_SHORTCUTS, "Q", "When"), _READ),
    **dict.fromkeys(_with_async("create", "update"), _WRITE),
    **dict.fromkeys(_with_async("get_or_create", "update_or_create"), _READ + _WRITE),
}
_DEFAULTS = ("defaults", "create_defaults")
_OPTIONS = (*_DEFAULTS, "then", "_connector", "_negated")
_EXPRESSIONS = frozenset((
    "Avg", "Cast", "Coalesce", "Concat", "Count", "F", "Greatest", "Least", "Length", "Lower",
    "Max", "Min", "OuterRef", "Prefetch", "Q", "Sum", "TruncDate", "TruncDay", "TruncMonth",
    "TruncYear", "Upper", "When",
))  # fmt: skip
# Their positional strings are read.
_BY_STRING = _EXPRESSIONS.union((
    "defer", "distinct", "only", "order_by", "prefetch_related", "select_related", "values",
    "values_list", *_with_async("earliest", "latest"),
))  # fmt: skip
# The position and keyword of a list of the fields that it writes.
_BY_LIST = {
    **dict.fromkeys(_with_async("bulk_update"), (1, "fields")),
    **dict.fromkeys(_with_async("save"), (-1, "update_fields")),
    **dict.fromkeys(_with_async("refresh_from_db"), (-1, "fields")),
}
_TAKE_EXPRESSIONS = (
    _BY_STRING.union(_BY_KEYWORD, ("alias", "annotate"), _with_async("aggregate")) - _EXPRESSIONS
)

# Class attributes that list fields. Only an admin has the first kind, so its model may be unknown.
_OF_ADMINS = frozenset((
    "autocomplete_fields", "date_hierarchy", "filter_horizontal", "list_display",
    "list_display_links", "list_editable", "list_filter", "list_select_related", "raw_id_fields",
    "readonly_fields", "search_fields",
))  # fmt: skip
_LISTS = _OF_ADMINS.union((
    "constraints", "exclude", "fields", "filterset_fields", "get_latest_by", "indexes",
    "lookup_field", "ordering", "ordering_fields", "read_only_fields", "unique_together",
))  # fmt: skip
_MODIFIERS = "-^=@"  # Of an order or a search.
_MAX_CHAIN = 12

_Arguments = tuple[tuple[object, ...], tuple[object, ...]]


class Lookups(Framework):
    packages = ("django",)
    naming = _BY_STRING.union(_BY_KEYWORD, _BY_LIST)

    def variables_named(self, call: Call) -> Iterator[NamedVariable]:
        lookups = list(_lookups(call))
        models = _models(call) if lookups else ()
        for lookup, access in lookups if models else ():
            yield from _followed(call.world, models, lookup, access)

    def variables_listed(
        self, frame: Frame, facts: Facts
    ) -> Iterator[tuple[str, str, NamedVariable]]:
        for key, scope in facts.scopes.items():
            for name in scope.variables if scope.kind == "class" else ():
                if name in _LISTS and name in scope.names:
                    models = _described(frame, facts, key) or UNKNOWN * (name in _OF_ADMINS)
                    for lookup in _listed(frame.nodes, scope.names[name]) if models else ():
                        for named in _followed(frame.world, models, lookup, "read"):
                            yield key, name, named


FRAMEWORK = Lookups()


def _lookups(call: Call) -> Iterator[tuple[str, Access]]:
    given, name = call.arguments, call.name
    if name in _BY_KEYWORD:
        for keyword in keywords(call):
            if keyword not in _OPTIONS:
                yield from ((keyword, access) for access in _BY_KEYWORD[name])
            elif keyword in _DEFAULTS:
                defaults = keys(call.frame.nodes, given.written(-1, keyword))
                yield from ((key, "write") for key in defaults)
    if name in _BY_STRING:
        for argument in given.spread().positional:
            yield from ((one, "read") for one in objects.strings(given.value(argument)))
    if name in _BY_LIST:
        listed = objects.written_strings(call.frame.nodes, given.written(*_BY_LIST[name]))
        yield from ((one, "write") for one in listed)


def _models(call: Call) -> Value:
    """An object of each model whose fields a call names. Empty if it is no call of Django's."""
    frame, world = call.frame, call.world
    if call.name in _SHORTCUTS:
        return model_of(world, call.arguments.at(0))
    if call.name not in _EXPRESSIONS:
        objects_ = (
            a for a in call.receiver if type(a) is Instance and role_of(world, a) == "model"
        )
        return (call.name in _BY_LIST and tuple(objects_)) or _queried(frame, call.receiver_ref)
    if not call.is_of("django."):
        return ()
    given = tuple(call.arguments.positional), tuple(call.arguments.keywords)
    takers = () if call.name == "OuterRef" else _takers(world, call.path).get(given, ())
    return union([_queried(frame, receiver) for receiver in takers]) or UNKNOWN


def _queried(frame: Frame, ref: Ref) -> Value:
    """The model of a manager or QuerySet. `values()` forgets it, so look further up the chain."""
    world = frame.world
    found: Value = ()
    for _ in range(_MAX_CHAIN):
        value = frame.value(ref)
        models = _held(world, value)
        if known(models):
            return models
        if not models and not any(map(outside.is_unknown, value)):
            break
        found = UNKNOWN
        node = frame.nodes[ref]
        callee = frame.nodes[node.callee] if type(node) is nodes.Call else None
        if not models or type(callee) is not nodes.Attribute:
            break
        ref = callee.target
    return found


def _held(world: World, value: Value) -> Value:
    holders = tuple(
        atom
        for atom in value
        if (type(atom) is Instance or type(atom) is Builtin)
        and role_of(world, atom) in ("manager", "queryset")
    )
    return holders and model_of(world, holders)


@remembered
def _takers(world: World, path: str) -> dict[_Arguments, list[Ref]]:
    """By the arguments of a `Q(...)` or the like, the receivers of the calls that take it."""
    table = world.facts(path).nodes
    found: dict[_Arguments, list[Ref]] = {}
    for node in table:
        if (
            type(node) is not nodes.Call
            or type(callee := table[node.callee]) is not nodes.Attribute
        ):
            continue
        pending = _operands(node) if callee.name in _TAKE_EXPRESSIONS else []
        seen = {ABSENT}
        while pending:
            if (ref := pending.pop()) in seen:
                continue
            seen.add(ref)
            if type(inner := table[ref]) is nodes.Call:
                if getattr(table[inner.callee], "name", "") in _TAKE_EXPRESSIONS:
                    continue  # A subquery has its own model.
                found.setdefault((inner.arguments, inner.keywords), []).append(callee.target)
            pending += _operands(inner)
    return found


def _operands(node: nodes.Node) -> list[Ref]:
    match node:
        case nodes.Call(_, arguments, named):
            return [*arguments, *(value for _, value in named)]
        case nodes.Binary(_, first, second) | nodes.Loop(first, second):
            return [first, second]
        case nodes.Choice(inner) | nodes.Display(_, inner):
            return list(inner)
        case nodes.Collection(_, value, added):
            return [value, *(item for _, item in added)]
        case nodes.Derived(_, value) | nodes.Declared(_, value):
            return [value]
    return []


def _followed(world: World, models: Value, lookup: str, access: Access) -> Iterator[NamedVariable]:
    """Each field on the way through `shelf__room__name__startswith`."""
    for word in lookup.lstrip(_MODIFIERS).split("__"):
        if not word.isidentifier():
            return
        own = tuple(atom for atom in models if type(atom) is Instance)
        if word.endswith("_id") and not any(
            hierarchy.has_attribute(world, a.id, word) for a in own
        ):
            word = word.removesuffix("_id")
        yield NamedVariable(models, word, access)
        if own and not (
            models := _related(world, own, word) or _related(world, own, f"{word}_set")
        ):
            return


def _related(world: World, models: Value, name: str) -> Value:
    value = attributes.attribute(world, models, name)
    one = tuple(a for a in value if type(a) is Instance and role_of(world, a) == "model")
    return one or known(_held(world, value))


def _described(frame: Frame, facts: Facts, key: str) -> Value:
    """The model that a `Meta`, an admin or a view is about."""
    world, scope = frame.world, facts.scopes[key]
    own = id_of(frame.path, key)
    if name_of(key) == "Meta":
        holder = Instance(id_of(frame.path, scope.parent))
        if facts.scopes[scope.parent].kind == "class" and role_of(world, holder) == "model":
            return (holder,)
    elif not hierarchy.opaque_base(hierarchy.mro_of(world, own)):
        return ()
    registered = (
        frame.value(argument)
        for node in (frame.nodes[ref] for ref in scope.decorators)
        if type(node) is nodes.Call
        for argument in node.arguments
    )
    given = union([*registered, *_attributes(world, own, ("model", "queryset"))])
    return known(model_of(world, given))


def _attributes(world: World, owner: Id, names: Iterable[str]) -> Iterator[Value]:
    return (attributes.attribute(world, (Class(owner),), name) for name in names)


def _listed(table: NodeTable, ref: Ref) -> Iterator[str]:
    """The strings in a list, in a dict's keys, and under `fields` in an index."""
    yield from keys(table, ref)
    for item in (table[one] for one in objects.items(table, ref)):
        if type(item) is nodes.Text:
            yield str(item.value)
        elif type(item) is nodes.Call:
            yield from objects.written_strings(table, dict(item.keywords).get("fields", OPAQUE))
