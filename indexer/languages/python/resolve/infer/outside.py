"""Tell an outside object from one that unread code handed back, which may be the workspace's."""

from __future__ import annotations

from indexer.languages.python import stdlib

from ..model.values import Atom, Outside, Unknown

# These packages hand out the objects of another.
_BUILT_ON = {"fastapi": "starlette", "rest_framework": "django", "typer": "click"}


def handed_back(source: Outside) -> Outside:
    """What comes out of an outside object, by iteration, a subscript, `with` or `await`."""
    return Outside(source.name, not _is_standard(source.name), source.identity)


def is_unknown(atom: Atom) -> bool:
    """Whether an atom may stand for any object.

    Of a third party, only a class and what calling it gives are surely its own, unless its
    declarations say more. A class is told by the capital in its name.
    """
    if type(atom) is not Outside:
        return type(atom) is Unknown
    if atom.declared and atom.declared.is_foreign:
        return False
    if atom.is_handed_back:
        return True
    owner, _, last = atom.name.rpartition(".")
    is_class = last.lstrip("_")[:1].isupper() and not last.isupper()
    is_package = not owner and "(" not in last
    return not (is_class or is_package or _is_standard(atom.name))


def _is_standard(dotted: str) -> bool:
    return stdlib.is_module(dotted.partition(".")[0])


def attribute(owner: Outside, name: str) -> Outside:
    if owner.name == "typing_extensions":
        return Outside(f"typing.{name}")
    # A chain of calls on a third party's object would otherwise grow its name without end.
    prefix = owner.name if owner.name.count("()") < 2 else owner.name.partition("()")[0] + "()"
    dotted = f"{prefix}.{name}" if len(prefix) < 200 else prefix
    return Outside(dotted, False, owner.identity, owner.arguments)  # A method needs its receiver's.


def maker(atom: Outside) -> str:
    """The package whose object this is. Empty for the standard library."""
    package = atom.name.partition(".")[0]
    return "" if stdlib.is_module(package) else _BUILT_ON.get(package, package)
