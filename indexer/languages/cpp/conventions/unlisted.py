"""Find the declarations that are no chunks: aliases, enums, variables and fields."""

from collections.abc import Collection

from indexer.languages.conventions import Chunk, IndexView, Unlisted
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts.written import Written, joined, spelled_type
from indexer.languages.cpp.resolve.model.channels import DECLARED, Declaration, qualified_name

_SMART_POINTERS = ("shared_ptr", "unique_ptr", "weak_ptr", "auto_ptr", "intrusive_ptr")


def unlisted(index: IndexView, name: str, paths: Collection[str]) -> list[Unlisted]:
    start = DECLARED.at("").text
    names = [key.removeprefix(start) for key in index.keys_between(start, name)]
    found = (
        _describe(index, one)
        for whole in names
        if f"::{whole}".endswith(f"::{name}")
        for one in _declared(index, whole)
        if not paths or one.path in paths
    )
    return list(dict.fromkeys(filter(None, found)))


def _declared(index: IndexView, name: str) -> list[Declaration]:
    return [DECLARED.decode(one) for one in sorted(index.contributed(DECLARED.at("", name).text))]


def _describe(index: IndexView, one: Declaration) -> Unlisted | None:
    if isinstance(one.spec, specs.Alias):
        what = f"an alias of {spelled_type(one.spec.type)} in {one.path}"
        if classes := _classes(index, one, one.spec.type, set()):
            return Unlisted(what, tuple(classes))
        return Unlisted(f"{what}. Only an alias of a class of the workspace is followed")
    if isinstance(one.spec, specs.Enum):
        return Unlisted(f"an enum in {one.path}. The enums of C and C++ are not recorded")
    if isinstance(one.spec, specs.Variable):
        return Unlisted(
            f"a field, variable or enumerator in {one.path}. Those of C and C++ are not recorded"
        )
    return None


def _classes(
    index: IndexView, alias: Declaration, written: Written, seen: set[Declaration]
) -> list[Chunk]:
    """Those that a type in an alias is, or points to."""
    if alias in seen:
        return []
    seen.add(alias)
    found = _look_up(index, alias, written)
    while (last := written.name[-1]).name in _SMART_POINTERS and last.arguments:
        written = last.arguments[0]
        found = _look_up(index, alias, written)
    # C files often have rival structs of one name, and an alias means that of its own file.
    defined = [one for one in found if getattr(one.spec, "is_defined", True)]
    classes = []
    for one in [one for one in defined if one.path == alias.path] or defined:
        if isinstance(one.spec, specs.Alias):
            classes += _classes(index, one, one.spec.type, seen)
        elif isinstance(one.spec, specs.Class):
            place = "class", one.path, one.label or qualified_name(one)
            named = index.chunks_starting(one.spec.name)
            classes += [c for c in named if (c.kind, c.path, c.qualified_name) == place]
    return list(dict.fromkeys(classes))


def _look_up(index: IndexView, alias: Declaration, written: Written) -> list[Declaration]:
    """The types of that name in the nearest scope that has any. A template's parameter has none."""
    first, name = written.name[0].name, "::".join(part.name for part in written.name)
    scope, owners = alias.scope if first else "", [alias]
    while True:
        templates = (getattr(one.spec, "template", None) or () for one in owners)
        if any(parameter.name == first for template in templates for parameter in template):
            return []
        found = [
            one
            for one in _declared(index, joined(scope, name.removeprefix("::")))
            if isinstance(one.spec, specs.Class | specs.Alias | specs.Enum) and one != alias
        ]
        if found or not scope:
            return found
        owners, scope = _declared(index, scope), scope.rpartition("::")[0]
