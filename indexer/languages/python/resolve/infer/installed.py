"""Find what a name means among the installed modules, and the ancestors of their classes.

A declaration's id is `module:Qualified.name`, and a module's is `module:`. One of the standard
library is its canonical dotted name. Nothing here uses up depth: each lookup guards its own cycles.
"""

from __future__ import annotations

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import c3, terms
from indexer.languages.python.facts.declarations import (
    Class,
    Declarations,
    Import,
    Member,
    Variable,
)

from ..model.limits import MAX_ALIASES, MAX_INSTALLED_BASES
from ..model.world import World

UNREAD = "?"  # Stands for an ancestor that cannot be read.

_TYPING = ("typing", "typing_extensions", "_typeshed")
_BARE_BASES = ("builtins.object", "typing.Generic", "typing.Protocol")


def is_installed(declaration: str) -> bool:
    return ":" in declaration


def _is_standard(module: str) -> bool:
    return module in _TYPING or stdlib.is_module(module.partition(".")[0])


def module_of(world: World, declaration: str) -> Declarations | None:
    found = world.dependency(declaration.partition(":")[0])
    return found.facts if found else None


def is_stub(world: World, declaration: str) -> bool:
    found = world.dependency(declaration.partition(":")[0])
    return found is not None and found.path.endswith(".pyi")


@remembered
def entry(world: World, declaration: str) -> Member | None:
    """None for a module, and for the standard library."""
    first, *rest = declaration.partition(":")[2].split(".")
    module = module_of(world, declaration) if first else None
    found = module.members.get(first) if module else None
    for name in rest:
        found = found.members.get(name) if type(found) is Class else None
    return found


def scope_of(declaration: str) -> str:
    """The class or module that holds it."""
    module, _, qualified = declaration.partition(":")
    return f"{module}:{qualified.rpartition('.')[0]}"


@remembered
def named(world: World, dotted: str) -> str:
    """What an outside name of the workspace stands for. Empty if that is not known."""
    first, *words = dotted.split(".")
    if not first.isidentifier() or _is_standard(first) or not world.dependency(first):
        return ""
    found = f"{first}:"
    for position, word in enumerate(words, 1):
        # `from a.b import c` means the module `a.b`, whatever `a` binds to `b`.
        below = f"{found[:-1]}.{word}"
        is_package = found.endswith(":") and position < len(words) and word.isidentifier()
        found = (
            f"{below}:" if is_package and world.dependency(below) else inside(world, found, word)
        )
    return followed(world, found)


def inside(world: World, owner: str, name: str, aliases: int = MAX_ALIASES) -> str:
    """An attribute of a module or class."""
    if not owner or not name.isidentifier():
        return ""
    if not is_installed(owner):
        return _standard(owner, name)
    if owner.endswith(":"):
        return _in_module(world, owner[:-1], name)
    owner = followed(world, owner, aliases - 1)
    if aliases < MAX_ALIASES:  # A base may be named through its class, whose MRO has to wait.
        return f"{owner}.{name}" if entry(world, f"{owner}.{name}") else ""
    holder = owner_of(world, owner, name)
    return f"{holder}.{name}" if is_installed(holder) else ""


def _standard(owner: str, name: str) -> str:
    owner = "typing" if owner in _TYPING else owner
    found = stdlib.lookup(f"{owner}.{name}")
    return found.name if found else f"typing.{name}" if owner == "typing" else ""


@remembered
def _in_module(world: World, module: str, name: str) -> str:
    pending, seen = [(module, name, False)], set()
    while pending:
        module, name, is_last_resort = step = pending.pop()
        if step in seen or not module:
            continue
        seen.add(step)
        if _is_standard(module):
            if (found := _standard(module, name)) and (stdlib.lookup(found) or module in _TYPING):
                return found
        elif is_last_resort:
            if world.dependency(f"{module}.{name}"):
                return f"{module}.{name}:"
        else:
            pending.append((module, name, True))
            declarations = module_of(world, module) or Declarations()
            member = declarations.members.get(name)
            if type(member) is Import:
                source = _absolute(world, module, member)
                if not member.name:
                    return source if _is_standard(source) else f"{source}:"
                pending.append((source, member.name, False))
            elif member:
                return f"{module}:{name}"
            else:
                sources = (_absolute(world, module, star) for star in declarations.stars)
                pending += [(one, name, False) for one in sources if _offers(world, one, name)]
    return ""


def _absolute(world: World, importer: str, node: Import) -> str:
    if not node.level:
        return node.module
    found, words = world.dependency(importer), importer.split(".")
    kept = len(words) - node.level + (found is not None and "/__init__." in found.path)
    return ".".join(filter(None, (*words[:kept], node.module))) if kept > 0 else ""


def _offers(world: World, module: str, name: str) -> bool:
    if not module or _is_standard(module):
        return bool(module and stdlib.lookup(f"{module}.{name}"))
    declarations = module_of(world, module)
    listed = declarations.exported if declarations else ()
    return not name.startswith("_") if listed is None else name in listed


@remembered
def written(world: World, scope: str, dotted: str, aliases: int) -> str:
    """What a name means in the annotations of a module or class."""
    first, *words = dotted.split(".")
    module = scope.partition(":")[0]
    # A method or field that is named `list` hides no type, and a base is never its own class.
    own = "" if scope.endswith(":") else f"{scope}.{first}"
    member = entry(world, own) if own else None
    if type(member) is Class or (type(member) is Variable and member.alias not in ("", first)):
        found = own
    else:
        found = inside(world, f"{module}:", first)
        is_bound = found.startswith(f"{module}:") or entry(world, f"{module}:{first}")
        found = found if is_bound else _standard("builtins", first) or found
    for word in words:
        found = inside(world, found, word, aliases - 1)
    return found


def followed(world: World, declaration: str, aliases: int = MAX_ALIASES) -> str:
    """What a variable that only renames something stands for."""
    while type(found := entry(world, declaration)) is Variable and found.alias:
        term = terms.parse(found.alias)
        if term.arguments:
            break
        if (aliases := aliases - 1) <= 0:
            return ""
        declaration = written(world, scope_of(declaration), term.name, aliases)
    return declaration


@remembered
def bases(world: World, class_id: str) -> tuple[str, ...]:
    """One for each that is written."""
    found = entry(world, class_id)
    listed = found.bases if type(found) is Class else ()
    return tuple([_base(world, scope_of(class_id), text, class_id) for text in listed])


def _base(world: World, scope: str, text: str, heir: str) -> str:
    for _ in range(MAX_ALIASES):
        found = followed(world, written(world, scope, terms.parse(text).name, MAX_ALIASES))
        member = entry(world, found)
        if type(member) is not Variable or not member.alias:
            is_standard = found in _BARE_BASES or (not is_installed(found) and stdlib.lookup(found))
            is_class = type(member) is Class or (is_standard and found != "typing.Any")
            return found if is_class and found != heir else UNREAD
        scope, text = scope_of(found), member.alias
    return UNREAD


def mro_of(world: World, class_id: str) -> tuple[str, ...]:
    """A class of the standard library stands for its own ancestors too."""
    return _mro(world, class_id, MAX_INSTALLED_BASES)


@remembered
def _mro(world: World, class_id: str, levels: int) -> tuple[str, ...]:
    if not is_installed(class_id):
        return (class_id,)
    if not levels or type(entry(world, class_id)) is not Class:
        return (UNREAD,)
    direct = [base for base in bases(world, class_id) if base not in _BARE_BASES]
    above = [_mro(world, base, levels - 1) for base in direct]
    merged = above[0] if len(above) == 1 else c3.merge([*above, [mro[0] for mro in above]])
    return tuple(dict.fromkeys((class_id, *merged)))


@remembered
def owner_of(world: World, class_id: str, name: str) -> str:
    """The first ancestor that has a member. UNREAD if one that may have it comes earlier."""
    for ancestor in mro_of(world, class_id):
        if ancestor == UNREAD or has_own(world, ancestor, name):
            return ancestor
    return ""


def has_own(world: World, class_id: str, name: str) -> bool:
    if type(found := entry(world, class_id)) is Class:
        return name in found.members
    member = stdlib.member(class_id, name)
    return member is not None and not member.name.startswith("builtins.object.")


def is_protocol(world: World, class_id: str) -> bool:
    return "typing.Protocol" in bases(world, class_id)


def class_named(world: World, outside_name: str) -> str:
    """The installed class behind a name that the workspace uses. Empty for anything else."""
    found = "" if "(" in outside_name else named(world, outside_name)
    return found if type(entry(world, found)) is Class else ""
