"""Find the methods that a third party's base class can call."""

from __future__ import annotations

from indexer.graph.rows import HookRow
from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import declarations
from indexer.vocabulary import HookGrounds

from .. import frameworks
from ..infer import hierarchy, installed, subclasses
from ..model.ids import Id, id_of, name_of, symbol_of
from ..model.world import World

_BEST_FIRST: tuple[HookGrounds, ...] = ("overrides", "named", "unread")


def hooks(world: World, path: str) -> list[HookRow]:
    found = []
    for key, scope in world.facts(path).scopes.items():
        if scope.kind == "method":
            bases, name = _third_party_bases(world, id_of(path, scope.parent)), name_of(key)
            if name.startswith("__") and not hierarchy.is_special(name):
                continue  # Its name is mangled with its class's.
            reasons = [(base, why) for base in bases if (why := _grounds(world, base, name))]
            if reasons:
                base, why = min(reasons, key=lambda reason: _BEST_FIRST.index(reason[1]))
                found.append(HookRow(symbol_of(id_of(path, key)), base, why))
    return found


@remembered
def _third_party_bases(world: World, class_id: Id) -> list[str]:
    """Its own, then those of the descendants that mix it in. An unknown base is among them."""
    own = hierarchy.outside(hierarchy.mro_of(world, class_id))
    mros = subclasses.joined_mros(world, class_id)
    mixed = sorted({base for mro in mros for base in hierarchy.outside(mro)})
    return [
        base
        for base in dict.fromkeys((*own, *mixed))
        if not stdlib.is_module(base.partition(".")[0])
        and not base.startswith("typing_extensions.")
    ]


@remembered
def _grounds(world: World, base: str, name: str) -> HookGrounds | None:
    ancestors = installed.mro_of(world, installed.class_named(world, base) or installed.UNREAD)
    if any(installed.has_own(world, one, name) for one in ancestors):
        return "overrides"
    answers = {one.calls_method(base, name) for one in frameworks.used(world).all}
    if True in answers or any(_names(world, one, name) for one in ancestors):
        return "named"
    is_known = False in answers or all(_is_plain(world, one) for one in ancestors)
    return None if is_known else "unread"


def _names(world: World, ancestor: str, name: str) -> bool:
    module = installed.module_of(world, ancestor) if installed.is_installed(ancestor) else None
    if module is None:
        return stdlib.dispatches_to(ancestor, name)
    return (
        name in module.words or name.startswith(module.prefixes) or name.endswith(module.suffixes)
    )


def _is_plain(world: World, ancestor: str) -> bool:
    """Whether its source shows every name that it calls. A stub has no code to show."""
    found = installed.entry(world, ancestor)
    if type(found) is not declarations.Class:
        return ancestor != installed.UNREAD
    return not found.computes_names and not installed.is_stub(world, ancestor)
