"""Turn an answer into JSON's types, in one way for the command line and for MCP."""

import dataclasses
from collections.abc import Mapping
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
