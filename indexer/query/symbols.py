"""Find what a SYMBOL names: a name, `path:name`, `path:line`, a chunk id or an outside name.

A path or a name may hold any character, so a colon ends a path only if the index has that file.
"""

import os
import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from indexer.languages import language_of
from indexer.query.answers import Symbol
from indexer.query.errors import AmbiguousSymbolError, QueryError, UnknownSymbolError
from indexer.query.families import Family, name_list
from indexer.query.ids import id_list
from indexer.query.names import Cut, Names, cuts
from indexer.query.omissions import check_left_out, language_hint, unlisted
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.surrogates import without_surrogates
from indexer.query.variables import StoredVariable, variables_named, variables_where
from indexer.query.wording import count, some

_CHUNK_ID = r"(?P<path>.+?):(?P<line>\d+)-\d+:\w+(?::(?P<name>.+))?"
LOCATION = r"(?P<path>.+?):(?P<line>\d{1,9})(?::(?P<col>\d{1,9}))?:?"
_ONLY_DECLARED = frozenset(("overload", "declaration"))
_MAX_COLONS = 50
_MAX_CHOICES = 25
_MAX_SUGGESTIONS = 5
_NO_DEFINITION = "No function, class or module"
_DID_YOU_MEAN, _TRY_SEARCH = " Did you mean:", " Try `indexer search WORDS`."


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
        # No definition in a later language takes a variable's name.
        among = snapshot.families.up_to(one.scope.language for one in variables)
        target = _find_symbol(snapshot, text, among if variables else ())
        if not variables or target.chunks or target.name == text:
            if others := [one for one in labels if not target.chunks or one != target.main.label]:
                snapshot.remark(f"{text} is also a variable: {some(others, 3)}.")
            return target
    except UnknownSymbolError as error:
        if not variables:
            raise _with_near_variables(snapshot, text, error) from None
    except AmbiguousSymbolError as error:
        if not variables:
            raise
        if snapshot.chunks(f"c.name = ? AND f.language IN {name_list(among)}", variables[0].name):
            message = f"{error}\nIt is also a variable: {some(labels, 3)}."
            raise AmbiguousSymbolError(message, (*error.choices, *labels[:3])) from None
    if len(labels) > 1:
        choices = {one.label: f"{one.label}  ({one.kind}, line {one.line})" for one in variables}
        _raise_ambiguous(text, "variable", choices, "which a class's or module's name rules out")
    return variables


def variables_at(snapshot: Snapshot, text: str) -> list[StoredVariable]:
    """The one variable that is first assigned at a `path:line`, if there is just one."""
    location = re.fullmatch(LOCATION, tidy(text))
    if not location or len(paths := _files(snapshot, location["path"])) != 1:
        return []
    found = variables_where(snapshot, "f.path = ? AND v.line = ?", paths[0], int(location["line"]))
    return found if len(found) == 1 else []


def _variables(snapshot: Snapshot, text: str) -> list[StoredVariable]:
    for place, name in _at_colons(text):
        if (paths := _files(snapshot, place)) and (found := variables_named(snapshot, name, paths)):
            return found
    found = variables_named(snapshot, text, None)
    return [one for one in found if snapshot.families.allows(one.scope.language)]


def _with_near_variables(
    snapshot: Snapshot, text: str, error: UnknownSymbolError
) -> UnknownSymbolError:
    from difflib import get_close_matches

    if not str(error).startswith(_NO_DEFINITION) or not snapshot.has_newer_tables:
        return error
    spellings = {one.lower(): one for one in snapshot.column("SELECT DISTINCT name FROM variables")}
    names = get_close_matches(last_name(snapshot, text).lower(), spellings, 2, 0.7)
    near = [v.label for n in names for v in variables_where(snapshot, "v.name = ?", spellings[n])]
    message = str(error).partition(_DID_YOU_MEAN)[0].removesuffix(_TRY_SEARCH)
    message = message.replace(_NO_DEFINITION, "No function, class, module or variable", 1)
    return _unknown(message, [*error.choices[:3], *near, *error.choices])


def _find_symbol(snapshot: Snapshot, text: str, among: Family = ()) -> Target:
    """`among` are the languages in which a name with no path is sought, if not all."""
    chunk_id, location = re.fullmatch(_CHUNK_ID, text), re.fullmatch(LOCATION, text)
    if chunk_id and _files(snapshot, chunk_id["path"]):
        return _by_chunk_id(snapshot, chunk_id["path"], int(chunk_id["line"]), chunk_id["name"])
    if location and _files(snapshot, location["path"]):
        return _by_line(snapshot, find_file(snapshot, location["path"]), int(location["line"]))
    if _is_path(text) and _files(snapshot, text):
        return _only(
            snapshot, text, [one for one in _chunks_in(snapshot, text) if one.kind == "module"]
        )
    for place, name in _at_colons(text):
        if _is_path(place) and _files(snapshot, place):
            return _in_file(snapshot, place, name)
        # With no suffix, `backup:main` may name a script, and otherwise names a module.
        if found := _among(snapshot, snapshot.chunks("f.path = ?", place), name):
            return _only(snapshot, text, found)
    if target := _by_name(snapshot, text, among):
        return target
    _check_overloads(snapshot, text, lambda name: _by_name(snapshot, name, among))
    if match := chunk_id or location:
        _raise_unknown_file(snapshot, match["path"])
    if written := path_and_name(text):
        _raise_unknown_file(snapshot, written.owner)
    if "/" in text or "\\" in text:
        _raise_unknown_file(snapshot, text)
    check_left_out(snapshot, _spellings(snapshot, text))
    _raise_unknown_name(snapshot, text, "")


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
    paths = _files(snapshot, tidy(text))
    if len(paths) > 1:
        _raise_ambiguous(text, "file", {path: path for path in paths})
    if not paths:
        _raise_unknown_file(snapshot, text)
    status, detail = snapshot.rows("SELECT status, detail FROM files WHERE path = ?", paths[0])[0]
    if status == "skipped":
        raise UnknownSymbolError(f"{paths[0]} was skipped ({detail}), so nothing is known of it.")
    return paths[0]


def tidy(text: str) -> str:
    """Drop what pasting brings along, and bytes that SQLite cannot bind."""
    text = without_surrogates(text).strip().strip("`").removesuffix("()")
    if not text:
        raise QueryError("The symbol is empty. Give a name such as Cart.total, or path:line.")
    return text


def last_name(snapshot: Snapshot, text: str) -> str:
    """The name that calls of a symbol bear, for one that has no definition to say so."""
    separators = {":"}.union(
        *(snapshot.conventions_of(one).separators for one in snapshot.languages)
    )
    names = [cut.name for cut in cuts(text, separators)]
    sql = "SELECT 1 FROM call_sites WHERE name = ? LIMIT 1"
    return next((name for name in reversed(names) if snapshot.value(sql, name)), names[0])


def path_and_name(text: str) -> Cut | None:
    """Read `path:name` by its look alone, for a file that the index may lack."""
    readings = _at_colons(text)
    with_suffix = (cut for cut in readings if _has_suffix(cut.owner))
    return next(with_suffix, None) or next((cut for cut in readings if _is_path(cut.owner)), None)


def _at_colons(text: str) -> list[Cut]:
    """Each way to read the text as `path:name`, shortest path first."""
    colons = [at for at, character in enumerate(text) if character == ":" and at]
    return [Cut(text[:at], text[at + 1 :]) for at in colons[:_MAX_COLONS]]


def _is_path(text: str) -> bool:
    return _has_suffix(text) or "/" in text or "\\" in text


def _has_suffix(text: str) -> bool:
    return bool(posixpath.splitext(text)[1]) and language_of(text) is not None


def _normalised(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _spellings(snapshot: Snapshot, text: str) -> list[str]:
    """The paths from the root that a user's path may mean, likeliest first."""
    spellings = [_normalised(text)]
    if snapshot.root is not None and "\0" not in text:
        inside = os.path.join(snapshot.root, "")
        for absolute in os.path.abspath(text), os.path.realpath(text):
            if absolute.startswith(inside):
                spellings.append(absolute[len(inside) :].replace(os.sep, "/"))
    # Answers print paths from the root, so that reading wins unless a dot says otherwise.
    return spellings[::-1] if text.startswith(".") else spellings


def _files(snapshot: Snapshot, text: str) -> list[str]:
    for spelling in _spellings(snapshot, text):
        if snapshot.value("SELECT 1 FROM files WHERE path = ?", tidy(spelling)):
            return [spelling]
    sql = "SELECT path FROM files WHERE substr(path, -length(?1)) = ?1 ORDER BY path"
    return snapshot.column(sql, f"/{_normalised(text)}")


def _by_chunk_id(snapshot: Snapshot, place: str, line: int, name: str | None) -> Target:
    chunks = snapshot.chunks("f.path = ?", find_file(snapshot, place))
    if name is None:
        return _only(snapshot, place, [chunk for chunk in chunks if chunk.kind == "module"])
    # The ids of the oldest indexes hold a method's bare name.
    named = [chunk for chunk in chunks if chunk.qualified_name == name] or [
        chunk for chunk in chunks if chunk.name == name
    ]
    if not named:
        _raise_unknown_name(snapshot, name, f" in {place}")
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
    paths = _files(snapshot, place)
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
        paths = _files(snapshot, place)
        if target := _by_alias(snapshot, name, paths):
            return target
        _raise_unknown_name(snapshot, name, f" in {place}", paths)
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
        _raise_ambiguous(text, "outside name", {name: name for name in outside})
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
        _raise_ambiguous(text, "definition", choices)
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


def _raise_ambiguous(
    text: str, noun: str, choices: dict[str, str], rest: str = "which `indexer search` can list"
) -> NoReturn:
    lines = list(choices.values())[:_MAX_CHOICES]
    if len(choices) > _MAX_CHOICES:
        lines.append(f"and {len(choices) - _MAX_CHOICES:,} more, {rest}")
    heading = f"{text} matches {count(len(choices), noun)}. Name one of them:"
    raise AmbiguousSymbolError("\n  ".join([heading, *lines]), list(choices)[:_MAX_CHOICES])


def _raise_unknown_file(snapshot: Snapshot, text: str) -> NoReturn:
    from difflib import get_close_matches

    check_left_out(snapshot, _spellings(snapshot, text))
    known = snapshot.column("SELECT path FROM files ORDER BY path")
    names = get_close_matches(posixpath.basename(text), set(map(posixpath.basename, known)), 2)
    near = [path for name in names for path in known if posixpath.basename(path) == name]
    raise _unknown(f"The index has no file {text}.", near)


def _raise_unknown_name(
    snapshot: Snapshot, text: str, where: str, paths: Sequence[str] = ()
) -> NoReturn:
    from difflib import SequenceMatcher, get_close_matches

    name = last_name(snapshot, text)
    if snapshot.families.asked:
        where += f" among the {' and '.join(snapshot.families.asked)} files"
    spellings: dict[str, list[str]] = {}
    sql = "SELECT DISTINCT name FROM chunks WHERE kind NOT IN ('module', 'lambda')"
    for known in snapshot.column(sql):
        spellings.setdefault(known.lower(), []).append(known)
    near = [
        chunk
        for lowered in get_close_matches(name.lower(), spellings, _MAX_SUGGESTIONS, 0.7)
        for known in spellings[lowered]
        for chunk in snapshot.chunks("c.name = ?", known)
    ]

    def distance(chunk: Chunk) -> float:
        # Compare with as many parts of the full name as were given.
        conventions = snapshot.conventions(chunk)
        given = cuts(conventions.respell(text), conventions.separators)
        tail = cuts(conventions.full_name(chunk), conventions.separators)[: len(given)][-1].name
        return -SequenceMatcher(None, text.lower(), tail.lower()).ratio()

    message = f"{_NO_DEFINITION} is named {text}{where}."
    if found := unlisted(snapshot, text, paths):
        language, first = found[0]
        # A name of the main language keeps its own message, and its near names.
        is_own = language in (snapshot.families.asked or snapshot.families.main)
        if paths or is_own or snapshot.conventions_of(language).separators[0] in text:
            raise UnknownSymbolError(f"{text} is {first.what}.")
        message += f" In another language it is {first.what}."
    if not paths:
        message += language_hint(snapshot)
    if unresolved := snapshot.families.unresolved(name)[1]:
        message += (
            f" `indexer callers {text} --unresolved` lists "
            f"{count(unresolved, 'unresolved call')} of the name {name}."
        )
    raise _unknown(message, [chunk.label for chunk in sorted(near, key=distance)])


def _unknown(message: str, near: list[str]) -> UnknownSymbolError:
    near = list(dict.fromkeys(near))[:_MAX_SUGGESTIONS]
    advice = "\n  ".join([_DID_YOU_MEAN, *near]) if near else _TRY_SEARCH
    return UnknownSymbolError(message + advice, near)
