"""What can be deleted without a trace, once nothing names it."""

import re

from indexer.languages.conventions import Chunk, IndexView

# These are compiled at first use, as every query imports this module.
# Outside calls that only make a value.
_PURE = (
    r"builtins\.(?!print|open|exec|eval|input|next|setattr|__import__)\w+(\.\w+|\(\).*)?$"
    r"|(re|typing|typing_extensions|datetime|decimal|fractions|math|operator|string|textwrap"
    r"|collections|itertools|functools|types|struct|os\.path|posixpath|platform)\."
    r"|pathlib\.\w+(\(\))?(\.(parents?|resolve|absolute|home|with_\w+|joinpath|__\w+)(\(\))?)*$"
    r"|os\.(getenv|environ\.get)\b|logging\.getLogger$|.*\.[np]?gettext(_lazy)?$"
)
# Third parties' bases that keep no register of their subclasses.
_PLAIN_BASES = (
    r"(typing_extensions|pydantic|pydantic_settings|msgspec|wtforms|flask_wtf|torch\.nn"
    r"|django\.(forms|views)|rest_framework\.(serializers|permissions|pagination))\."
)


def is_pure(outside_name: str) -> bool:
    return bool(re.match(_PURE, outside_name))


def is_constant(name: str) -> bool:
    """Frameworks look for many lower-case names, such as `urlpatterns` and `application`."""
    return name.isupper() or (name.startswith("_") and name != "_" and not name.endswith("__"))


def is_plain_assignment(line: str, name: str) -> bool:
    return bool(re.match(rf"\s*{re.escape(name)}\s*[:=]", line))


def unseen_finder(index: IndexView, cls: Chunk) -> str | None:
    """Why a class may be used although no code names it."""
    from indexer.languages.python import stdlib

    hierarchy = index.hierarchy
    for base in hierarchy.outside_bases(cls):
        is_standard = stdlib.is_module(base.partition(".")[0]) and not base.startswith("unittest.")
        if not (is_standard or re.match(_PLAIN_BASES, base)):
            return f"{base or 'an unknown base'} may find its subclasses"
    lineage = hierarchy.lineage(cls)
    for ancestor in lineage:
        if re.search(r"\bmetaclass\s*=\s*(?!\s|(abc\.)?ABCMeta\b)", index.signature(ancestor)):
            return f"the metaclass of {ancestor.name} may register it"
    for ancestor in lineage[1:]:
        if any(one.name == "__init_subclass__" for one in index.children(ancestor)):
            return f"{ancestor.name}.__init_subclass__ may register it"
    if len(lineage) > 1 and index.has_call_named("__subclasses__"):
        return "a call of __subclasses__ may find it"
    return None
