"""Find the methods that code may come by when it lists the members of a class or an object."""

import re
from collections.abc import Iterator, Sequence

from indexer.languages.conventions import Chunk, IndexView, Mention, Subject

_HINTS = ("getmembers", "dir(", "vars(", "__dict__")
_LISTING = re.compile(
    r"(?:\bgetmembers\w*|(?<![\w.])dir|(?<![\w.])(?P<vars>vars))"
    r"\(\s*(?P<argument>(?:type\()?[\w.]+)"
    r"|(?<![\w.])(?P<owner>type\([\w.]+\)|[\w.]+)\.__dict__(?!\[|\.(?:get|pop|update|setdefault)\b)"
)
_AFFIX = re.compile(r"""\.(starts|ends)with\(\s*(\([^()]*\)|["']\w+["'])""")


def listed_methods(
    index: IndexView, module: Chunk, text: str, methods: Sequence[Subject]
) -> Iterator[Mention]:
    for match in _listings(text) if methods else ():
        written = match["argument"] or match["owner"]
        # An object's own dictionary holds no methods.
        if written == "self" and (match["vars"] or match["owner"]):
            continue
        if text[text.rfind("\n", 0, match.start()) + 1 : match.start()].lstrip().startswith("#"):
            continue
        line = text.count("\n", 0, match.start()) + 1
        around = [one for one in index.chunks_in(module) if one.start_line <= line <= one.end_line]
        around.sort(key=lambda one: (one.kind != "module", one.start_line))
        name = re.sub(r"^type\(|\)$|\.__class__$", "", written).rpartition(".")[2]
        for one in _listed(index, name, around or [module], text, methods):
            why = f"members are listed at {module.path}:{line}"
            yield Mention(one, why, (module.path, line))


def _listings(text: str) -> Iterator[re.Match[str]]:
    """The pattern is slow, so it is tried only on the lines that have a hint."""
    hints = (
        found for hint in _HINTS if hint in text for found in re.finditer(re.escape(hint), text)
    )
    position = 0
    for hint in sorted(found.start() for found in hints):
        position = max(position, text.rfind("\n", position, hint) + 1)
        while position <= hint:
            if match := _LISTING.match(text, position):
                yield match
            position = match.end() if match else position + 1


def _listed(
    index: IndexView, name: str, around: list[Chunk], text: str, methods: Sequence[Subject]
) -> Iterator[Subject]:
    """`name` is what has its members listed, and `around` holds the place, outermost first."""
    hierarchy = index.hierarchy
    classes = [one for one in around if one.kind == "class"]
    if name in ("self", "cls") and classes:
        related = {cls for heir in hierarchy.family(classes[-1]) for cls in hierarchy.lineage(heir)}
        yield from (one for one in methods if one.scope in related)
        return
    scope = [one for one in around if one.kind != "lambda"][-1]
    source = "\n".join(text.split("\n")[scope.start_line - 1 : scope.end_line])
    # The class is named there, or where the variable is assigned or annotated.
    names = {name, *re.findall(rf"""\b{name}\s*[:=]\s*["']?(?:\w+\.)*(\w+)""", source)}
    # Whatever the class is, a filter such as `startswith("check_")` says which names are wanted.
    affixes = [
        (side, word)
        for side, words in _AFFIX.findall(source)
        for word in re.findall(r"""["'](_*[^\W_]\w*)["']""", words)
    ]
    prefixes = tuple(word for side, word in affixes if side == "starts")
    suffixes = tuple(word for side, word in affixes if side == "ends")
    owners = {one.scope for one in methods}
    named = {cls for cls in owners if any(heir.name in names for heir in hierarchy.family(cls))}
    for one in methods:
        if one.scope in named or one.name.startswith(prefixes) or one.name.endswith(suffixes):
            yield one
