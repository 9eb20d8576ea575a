"""What a name that a user wrote means."""

import re
from collections.abc import Callable, Collection

from indexer.languages.conventions import Chunk, IndexView
from indexer.languages.cpp.conventions import overloads
from indexer.languages.cpp.conventions.overloads import Parameters

Named = Callable[[Collection[str]], list[Chunk]]

_OPERATOR = re.compile(r"(?<!\w)operator(?!\w)\s*(.*)$")
_ARGUMENTS = re.compile(r"(?<!operator)(?<!<)<[^<>]*>")
_MAX_PARTS = 50


def parameters_of(index: IndexView, chunk: Chunk) -> Parameters | None:
    if chunk.kind not in ("function", "method") or chunk.decorators:
        return None
    return overloads.of_signature(chunk.name, index.signature(chunk))


def find(index: IndexView, text: str, named: Named, is_in_file: bool) -> list[Chunk]:
    # A test's title, or the text that names a macro's block, may hold anything.
    if found := _by_name(index, text, named, is_in_file, False):
        return found
    name, wanted = overloads.split(text)
    if wanted is None:
        return _by_name(index, respell(name), named, is_in_file, False)
    found = _by_name(index, respell(name), named, is_in_file, True)
    taken = {one: own for one in found if (own := parameters_of(index, one))}
    fitting = {one: own for one, own in taken.items() if own.is_const or not wanted.is_const}
    return (
        [one for one, own in fitting.items() if own == wanted]
        or [one for one, own in fitting.items() if own.types == wanted.types]
        or [one for one, own in fitting.items() if own.loosely == wanted.loosely]
    )


def respell(name: str) -> str:
    """With the spaces of the index's names. A bare `operator` has lost its `()` to tidying."""
    name = re.sub(r"\s*(::|~)\s*", r"\1", name.strip())

    def operator(found: re.Match[str]) -> str:
        rest = re.sub(r"\w+::|\s+(?!\w)|(?<!\w)\s+", "", found[1]) or "()"
        return f"operator {rest}" if rest[0].isalpha() or rest[0] == "_" else f"operator{rest}"

    return _OPERATOR.sub(operator, name)


def are_one(index: IndexView, chunks: list[Chunk]) -> bool:
    """Whether namesakes in several files are overloads, or blocks of one namespace."""
    kinds = {one.kind for one in chunks}
    if len({one.qualified_name for one in chunks}) > 1 or kinds == {"namespace"}:
        return len({one.qualified_name for one in chunks}) == 1
    if kinds == {"method"}:
        owners = (index.parent(one) for one in chunks)
        return len({one.path for one in owners if one and one.kind == "class"}) <= 1
    is_apart = any(
        "internal" in one.traits or one.language == "c" or one.name == "main" for one in chunks
    )
    places = {(one.path, parameters_of(index, one)) for one in chunks}
    return kinds == {"function"} and not is_apart and len(places) == len({p for _, p in places})


def _by_name(
    index: IndexView, text: str, named: Named, is_in_file: bool, has_types: bool
) -> list[Chunk]:
    # In `path::name` the path has taken the first colon.
    is_whole, text = text.startswith("::"), text.lstrip(":")
    parts = re.split(r"::|\.", _without_arguments(text))
    starts = [0, *(found.end() for found in re.finditer(r"::|\.", text))][-_MAX_PARTS:]
    chunks = named({*(text[at:] for at in starts), parts[-1], ".".join(parts[-2:])})
    if has_types:
        chunks = [one for one in chunks if one.kind != "class"]
    elif len(parts) == 1:  # It means the class.
        chunks = [one for one in chunks if "constructor" not in one.traits]
    for spell in str, _with_colons, _without_arguments:
        tail = spell(text)
        whole = [one for one in chunks if spell(one.qualified_name) == tail]
        ending = [one for one in chunks if spell(one.qualified_name).endswith(f"::{tail}")]
        prefers_whole = is_whole or (whole and (is_in_file or len(parts) > 1))
        if found := whole if prefers_whole else whole + ending:
            return found
    if not (chunks or is_in_file) or not 1 < len(parts) <= _MAX_PARTS:
        return []
    owners = _by_name(index, "::" * is_whole + "::".join(parts[:-1]), named, is_in_file, False)
    inherited = (index.hierarchy.members(one) for one in owners if one.kind == "class")
    return list(dict.fromkeys(one for members in inherited for one in members.get(parts[-1], ())))


def _with_colons(name: str) -> str:
    return name.replace(".", "::").replace(" ", "")


def _without_arguments(name: str) -> str:
    while (shorter := _ARGUMENTS.sub("", name)) != name:
        name = shorter
    return name.replace(".", "::")
