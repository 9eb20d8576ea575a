"""Find what a SYMBOL names: a name, `path:name`, `path:line`, a chunk id or an outside name."""

import re
from collections.abc import Callable
from typing import NamedTuple

from indexer.query.answers import Symbol
from indexer.query.errors import AmbiguousSymbolError, UnknownSymbolError
from indexer.query.families import Family, name_list
from indexer.query.ids import id_list
from indexer.query.names import Names
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.symbols.failures import (
    check_left_out,
    raise_ambiguous,
    raise_unknown_file,
    raise_unknown_name,
    unlisted,
    with_near_variables,
)
from indexer.query.symbols.written import (
    CHUNK_ID,
    LOCATION,
    at_colons,
    files_matching,
    is_path,
    last_name,
    path_and_name,
    path_spellings,
    tidy,
)
from indexer.query.variables import StoredVariable, variables_named, variables_where
from indexer.query.wording import some

_ONLY_DECLARED = frozenset(("overload", "declaration"))


class Target(NamedTuple):
    """One symbol. Overloads, accessors and conditional definitions make several chunks of it."""

    name: str
    chunks: list[Chunk]  # Empty for an outside name.

    @property
    def ids(self) -> list[int]:
        return [chunk.id for chunk in self.chunks]

    @property
    def main(self) -> Chunk:
        return min(self.chunks, key=lambda chunk: not _ONLY_DECLARED.isdisjoint(chunk.traits))

    @property
    def symbol(self) -> Symbol | None:
        return as_symbol(self.main) if self.chunks else None


class _Meaning(NamedTuple):
    """What a name means in one language. Definitions come before outside names."""

    chunks: list[Chunk]
    outside_names: list[str]


def find_symbol(snapshot: Snapshot, text: str) -> Target:
    text = tidy(text)
    try:
        return _find_symbol(snapshot, text)
    except UnknownSymbolError:
        if variables := _variables(snapshot, text):
            raise UnknownSymbolError(
                f"{text} is a variable ({some([one.label for one in variables], 3)}), not a "
                f"function, class or module. `indexer references {text}` lists its uses."
            ) from None
        raise


def find_symbol_or_variable(snapshot: Snapshot, text: str) -> Target | list[StoredVariable]:
    """A definition comes first, then a whole outside name, a variable, and an outside name's end.

    A class that is defined twice has two variables of one name.
    """
    text = tidy(text)
    variables = _variables(snapshot, text)
    labels = list(dict.fromkeys(one.label for one in variables))
    try:
        # Languages have an order, and a definition in a later one does not hide a variable.
        among = snapshot.families.up_to(one.scope.language for one in variables)
        target = _find_symbol(snapshot, text, among if variables else ())
        if not variables or target.chunks or target.name == text:
            if others := [one for one in labels if not target.chunks or one != target.main.label]:
                snapshot.remark(f"{text} is also a variable: {some(others, 3)}.")
            return target
    except UnknownSymbolError as error:
        if not variables:
            raise with_near_variables(snapshot, text, error) from None
    except AmbiguousSymbolError as error:
        if not variables:
            raise
        if snapshot.chunks(f"c.name = ? AND f.language IN {name_list(among)}", variables[0].name):
            message = f"{error}\nIt is also a variable: {some(labels, 3)}."
            raise AmbiguousSymbolError(message, (*error.choices, *labels[:3])) from None
    if len(labels) > 1:
        choices = {one.label: f"{one.label}  ({one.kind}, line {one.line})" for one in variables}
        raise_ambiguous(text, "variable", choices, "which a class's or module's name rules out")
    return variables


def variables_at(snapshot: Snapshot, text: str) -> list[StoredVariable]:
    """The one variable that is first assigned at a `path:line`, if there is just one."""
    location = re.fullmatch(LOCATION, tidy(text))
    if not location or len(paths := files_matching(snapshot, location["path"])) != 1:
        return []
    found = variables_where(snapshot, "f.path = ? AND v.line = ?", paths[0], int(location["line"]))
    return found if len(found) == 1 else []


def _variables(snapshot: Snapshot, text: str) -> list[StoredVariable]:
    for place, name in at_colons(text):
        if (paths := files_matching(snapshot, place)) and (
            found := variables_named(snapshot, name, paths)
        ):
            return found
    found = variables_named(snapshot, text, None)
    return [one for one in found if snapshot.families.allows(one.scope.language)]


def _find_symbol(snapshot: Snapshot, text: str, among: Family = ()) -> Target:
    """`among` are the languages in which a name with no path is sought, if not all."""
    chunk_id, location = re.fullmatch(CHUNK_ID, text), re.fullmatch(LOCATION, text)
    if chunk_id and files_matching(snapshot, chunk_id["path"]):
        return _by_chunk_id(snapshot, chunk_id["path"], int(chunk_id["line"]), chunk_id["name"])
    if location and files_matching(snapshot, location["path"]):
        return _by_line(snapshot, find_file(snapshot, location["path"]), int(location["line"]))
    if is_path(text) and files_matching(snapshot, text):
        return _only(
            snapshot, text, [one for one in _chunks_in(snapshot, text) if one.kind == "module"]
        )
    for place, name in at_colons(text):
        if is_path(place) and files_matching(snapshot, place):
            return _in_file(snapshot, place, name)
        # With no suffix, `backup:main` may name a script, and otherwise names a module.
        if found := _among(snapshot, snapshot.chunks("f.path = ?", place), name):
            return _only(snapshot, text, found)
    if target := _by_name(snapshot, text, among):
        return target
    _check_overloads(snapshot, text, lambda name: _by_name(snapshot, name, among))
    if match := chunk_id or location:
        raise_unknown_file(snapshot, match["path"])
    if written := path_and_name(text):
        raise_unknown_file(snapshot, written.owner)
    if "/" in text or "\\" in text:
        raise_unknown_file(snapshot, text)
    check_left_out(snapshot, path_spellings(snapshot, text))
    raise_unknown_name(snapshot, text, "")


def find_definition(snapshot: Snapshot, text: str) -> Target:
    """Find a symbol that has source in the workspace."""
    target = find_symbol(snapshot, text)
    if not target.chunks:
        raise UnknownSymbolError(
            f"{target.name} is defined outside the workspace. "
            f"`indexer callers {target.name}` lists its callers."
        )
    return target


def find_file(snapshot: Snapshot, text: str) -> str:
    """The indexed path for one that is absolute, relative, or the end of a longer one."""
    paths = files_matching(snapshot, tidy(text))
    if len(paths) > 1:
        raise_ambiguous(text, "file", {path: path for path in paths})
    if not paths:
        raise_unknown_file(snapshot, text)
    status, detail = snapshot.rows("SELECT status, detail FROM files WHERE path = ?", paths[0])[0]
    if status == "skipped":
        raise UnknownSymbolError(f"{paths[0]} was skipped ({detail}), so nothing is known of it.")
    return paths[0]


def _by_chunk_id(snapshot: Snapshot, place: str, line: int, name: str | None) -> Target:
    chunks = snapshot.chunks("f.path = ?", find_file(snapshot, place))
    if name is None:
        return _only(snapshot, place, [chunk for chunk in chunks if chunk.kind == "module"])
    # The ids of the oldest indexes hold a method's bare name.
    named = [chunk for chunk in chunks if chunk.qualified_name == name] or [
        chunk for chunk in chunks if chunk.name == name
    ]
    if not named:
        raise_unknown_name(snapshot, name, f" in {place}")
    nearest = min(named, key=lambda chunk: abs(chunk.start_line - line))
    return _with_namesakes(snapshot, nearest, chunks)


def _by_line(snapshot: Snapshot, path: str, line: int) -> Target:
    if declared := snapshot.declared_at(path, line):
        own = [one for one in declared if one.qualified_name == declared[0].qualified_name]
        return Target(own[0].qualified_name, own)
    chunks = snapshot.chunks("f.path = ? AND c.kind != 'lambda'", path)
    around = [chunk for chunk in chunks if chunk.start_line <= line <= chunk.end_line]
    if not around:
        raise UnknownSymbolError(f"{path} has no code at line {line}. Check the line number.")
    innermost = max(
        around, key=lambda c: (c.kind != "module", c.start_line - c.end_line, len(c.qualified_name))
    )
    return _with_namesakes(snapshot, innermost, chunks)


def _with_namesakes(snapshot: Snapshot, chunk: Chunk, chunks: list[Chunk]) -> Target:
    """A place means one overload, in each of its conditional definitions."""
    types = snapshot.conventions(chunk).parameter_types
    others = [
        other
        for other in chunks
        if other.qualified_name == chunk.qualified_name
        and other != chunk
        and chunk.kind != "lambda"
        and types(other) == types(chunk)
    ]
    return Target(chunk.qualified_name, [chunk, *others])


def _chunks_in(snapshot: Snapshot, place: str) -> list[Chunk]:
    """Those of every file whose path ends so, since a name may tell the files apart."""
    paths = files_matching(snapshot, place)
    paths = paths if len(paths) > 1 else [find_file(snapshot, place)]
    chunks = [chunk for path in paths for chunk in snapshot.chunks("f.path = ?", path)]
    if not chunks:
        raise UnknownSymbolError(f"Nothing is known of {place}. See `indexer status`.")
    return chunks


def _in_file(snapshot: Snapshot, place: str, name: str) -> Target:
    chunks = _chunks_in(snapshot, place)
    declared = [
        one for c in chunks if not c.parent_id for one in snapshot.declared("m.id = ?", c.file_id)
    ]
    chunks = list(dict.fromkeys(chunks + declared))
    found = _among(snapshot, chunks, name)
    conventions = snapshot.conventions(chunks[0])
    if not found and (tested := conventions.name_in_test_id(place, f"{place}:{name}")):
        name, found = tested, _among(snapshot, chunks, tested)
    if not found:
        _check_overloads(snapshot, name, lambda bare: _in_file(snapshot, place, bare))
        paths = files_matching(snapshot, place)
        if target := _by_alias(snapshot, name, paths):
            return target
        raise_unknown_name(snapshot, name, f" in {place}", paths)
    return _only(snapshot, f"{place}:{name}", found)


def _among(snapshot: Snapshot, chunks: list[Chunk], name: str) -> list[Chunk]:
    """Files whose paths end alike are in one language."""
    return Names(snapshot, chunks[0].language).among(chunks, name) if chunks else []


def _by_name(snapshot: Snapshot, text: str, among: Family) -> Target | None:
    """The first language that defines a name has it, so adding a language changes no meaning."""
    families = snapshot.families
    meanings = {
        one: _meaning(snapshot, one, text) for one in snapshot.languages if families.allows(one)
    }
    defined = list(dict.fromkeys(chunk for one in meanings.values() for chunk in one.chunks))

    def note_namesakes(chosen: list[Chunk]) -> None:
        if others := [chunk for chunk in defined if chunk not in chosen]:
            labels = list(dict.fromkeys(chunk.label for chunk in others))
            snapshot.remark(f"{text} is also defined in another language: {some(labels)}.")

    outside: list[str] = []
    for family in families.all:
        own = [meanings[one] for one in family if one in meanings and (not among or one in among)]
        if first := next((one.chunks for one in own if one.chunks), None):
            if _is_taken_earlier(snapshot, text, first):
                break
            if not _is_one(snapshot, first):
                first = defined  # It is ambiguous anyway, so offer every choice.
            note_namesakes(first)
            return _only(snapshot, text, first)
        names = sorted({name for one in own for name in one.outside_names})
        if len(names) == 1 and not outside:
            note_namesakes([])
            return Target(names[0], [])
        outside = outside or names
    if outside:
        raise_ambiguous(text, "outside name", {name: name for name in outside})
    note_namesakes([])
    return None if among or defined else _by_alias(snapshot, text, [])


def _is_taken_earlier(snapshot: Snapshot, text: str, chunks: list[Chunk]) -> bool:
    """Whether an earlier language has unresolved calls of a name, and no call of these chunks."""
    families = snapshot.families
    if not (position := families.position(chunks[0].language)):
        return False
    family, _ = families.unresolved(text)
    sql = f"""
        SELECT 1 FROM resolutions r JOIN call_sites s ON s.id = r.site_id
        CROSS JOIN files f ON f.id = s.file_id
        WHERE r.callee_id IN {id_list(one.id for one in chunks)} AND r.confidence != 'possible'
            AND f.language IN {name_list(family)} LIMIT 1
    """
    return bool(family) and families.position(family[0]) < position and not snapshot.value(sql)


def _by_alias(snapshot: Snapshot, text: str, paths: list[str]) -> Target | None:
    aliases = [one for _, one in unlisted(snapshot, text, paths) if one.classes]
    classes = list(dict.fromkeys(cls for one in aliases for cls in one.classes))
    if not classes or (not paths and _is_taken_earlier(snapshot, text, classes)):
        return None
    target = _only(snapshot, text, classes)
    snapshot.remark(f"{text} is {aliases[0].what}, so this answer is about {target.main.label}.")
    return target


def _meaning(snapshot: Snapshot, language: str, written: str) -> _Meaning:
    names, conventions = Names(snapshot, language), snapshot.conventions_of(language)
    text = conventions.respell(written)
    if chunks := names.definitions(written):
        return _Meaning(chunks, [])
    calls = "call_sites s JOIN files f ON f.id = s.file_id WHERE f.language = ?1"
    # The usual case, which the index of names answers without reading every call.
    sql = f"SELECT 1 FROM {calls} AND s.name = ?2 AND s.outside_name = ?3 LIMIT 1"
    if snapshot.value(sql, language, last_name(snapshot, written), text):
        return _Meaning([], [text])
    sql = """
        SELECT DISTINCT outside_name FROM call_sites
        WHERE substr(outside_name, -length(?2)) = ?2
            AND (SELECT language FROM files WHERE id = file_id) = ?1
        ORDER BY 1
    """
    ending = snapshot.column(sql, language, text)
    for name in text, conventions.builtins_prefix + text:
        if name in ending:
            return _Meaning([], [name])
    outside = [name for name in ending if names.has_tail(name, text)]
    # Last, so that `subprocess.run` never means `tools.subprocess.run` if both are called.
    return _Meaning(names.ending_in(text), outside)


def _is_one(snapshot: Snapshot, chunks: list[Chunk]) -> bool:
    is_apart = len({chunk.label for chunk in chunks}) > 1
    return not is_apart or all(
        one.are_one(chunks) for one in set(map(snapshot.conventions, chunks))
    )


def _only(snapshot: Snapshot, text: str, chunks: list[Chunk]) -> Target:
    if not _is_one(snapshot, chunks):
        choices: dict[str, str] = {}
        for one in chunks:
            choices.setdefault(one.label, f"{one.label}  ({one.kind}, line {one.start_line})")
        raise_ambiguous(text, "definition", choices)
    if len(overloads := _overloads(snapshot, chunks)) > 1:
        snapshot.remark(
            f"{text} has {len(overloads):,} overloads. Parameter types pick one: "
            f"{some(overloads, 3)}."
        )
    return Target(chunks[0].qualified_name, chunks)


def _overloads(snapshot: Snapshot, chunks: list[Chunk]) -> list[str]:
    """A name for each."""
    typed = ((one, snapshot.conventions(one).parameter_types(one)) for one in chunks)
    return list(dict.fromkeys(one.qualified_name + types for one, types in typed if types))


def _check_overloads(snapshot: Snapshot, text: str, find: Callable[[str], Target | None]) -> None:
    """Raise if a name is unknown only for its parameter types."""
    for name in {snapshot.conventions_of(one).without_types(text) for one in snapshot.languages}:
        notices = list(snapshot.notices)
        target = find(name) if name != text else None
        snapshot.notices = notices
        if target and (overloads := _overloads(snapshot, target.chunks)):
            heading = f"No overload of {target.name} has the parameters of {text}. There are:"
            raise UnknownSymbolError("\n  ".join([heading, *overloads]), overloads)
