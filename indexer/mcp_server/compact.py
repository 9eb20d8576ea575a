"""An answer in fewer tokens. Nothing is lost but what can be told from the rest."""

from dataclasses import fields, is_dataclass
from typing import Any

from indexer.query.answers import Answer, Symbol
from indexer.query.plain import plain

LEGEND = """
Replies are compact. A key that is missing is null or empty, or in a record also 0 or false. A \
definition is given as `path:start-end:kind:name`, which is a valid `symbol`. In a list given as \
`each` and `items`, the keys of `each` hold for every item.\
"""
_MIN_ITEMS = 3  # Shorter lists would save too little to be worth another shape.


def compact(answer: Answer) -> dict[str, Any]:
    """The answer's own numbers and flags stay, as `"total": 0` and `"complete": false` matter."""
    return {name: value for name, value in _fields(answer) if value not in (None, [], {})}


def _fields(record: Any) -> list[tuple[str, Any]]:
    return [(field.name, _value(getattr(record, field.name))) for field in fields(record)]


def _value(value: object) -> Any:
    if isinstance(value, Symbol):
        return value.chunk_id
    if is_dataclass(value):
        return {name: item for name, item in _fields(value) if item}
    if not isinstance(value, tuple):
        return plain(value)
    items = list(map(_value, value))
    if len(items) < _MIN_ITEMS or not isinstance(items[0], dict):
        return items
    shared = {key: one for key, one in items[0].items() if all(o.get(key) == one for o in items)}
    rest = [{key: one for key, one in item.items() if key not in shared} for item in items]
    return {"each": shared, "items": rest} if shared else items
