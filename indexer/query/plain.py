"""Turn an answer into JSON's types, in one way for the command line and for MCP."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from math import isfinite
from pathlib import PurePath
from typing import Any


def plain(value: object) -> Any:
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return {field.name: plain(getattr(value, field.name)) for field in fields}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, PurePath) or (isinstance(value, float) and not isfinite(value)):
        return str(value)
    return value


def json_pieces(value: object, indent: int | None) -> Iterator[str]:
    """The JSON of `plain(value)`, one item of an answer's lists at a time, as it can be huge."""
    encode = json.JSONEncoder(indent=indent).encode
    if not dataclasses.is_dataclass(value):
        yield encode(plain(value))
        return
    lines = ["" if indent is None else "\n" + " " * indent * depth for depth in range(3)]
    comma = ", " if indent is None else ","
    yield "{"
    for number, field in enumerate(dataclasses.fields(value)):
        yield f"{comma if number else ''}{lines[1]}{encode(field.name)}: "
        items = getattr(value, field.name)
        if isinstance(items, list | tuple) and items:
            for position, item in enumerate(items):
                yield (comma if position else "[") + lines[2]
                yield encode(plain(item)).replace("\n", lines[2])
            yield f"{lines[1]}]"
        else:
            yield encode(plain(items)).replace("\n", lines[1])
    yield f"{lines[0]}}}"
