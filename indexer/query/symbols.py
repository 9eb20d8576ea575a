"""Find what a SYMBOL names: a name, `path:name`, `path:line`, a chunk id or an outside name."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from indexer.languages.python.forms import form_of
from indexer.query.answers import Symbol
from indexer.query.errors import AmbiguousSymbolError, QueryError, UnknownSymbolError
from indexer.query.hierarchy import Hierarchy
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.wording import count

_CHUNK_ID = r"(.+):(\d+)-\d+:(\w+)(?::([^:]+))?"
LOCATION = r"(.+?):(\d{1,9})(?::(\d{1,9}))?:?"
_NODE_ID = r"(.+?\.py)::([^\[]+)(?:\[.*\])?"
_EXPORTS = "SELECT definition_id FROM exports e JOIN files m ON m.id = e.file_id WHERE e.name = ?1"
_MAX_CHOICES = 25
_MAX_SUGGESTIONS = 5


class Target(NamedTuple):
    """One symbol. Overloads, accessors and conditional definitions make several chunks of it."""

    name: str
    chunks: list[Chunk]  # Empty for an outside name.

    @property
    def ids(self) -> list[int]:
        return [chunk.id for chunk in self.chunks]

    @property
    def main(self) -> Chunk:
        return min(self.chunks, key=lambda chunk: "overload" in chunk.traits)

    @property
    def symbol(self) -> Symbol | None:
        return self.main.symbol() if self.chunks else None


def find_symbol(snapshot: Snapshot, text: str) -> Target:
    text = tidy(text)
    if match := re.fullmatch(_CHUNK_ID, text):
        return _by_chunk_id(snapshot, match[1], int(match[2]), match[4] or "<module>")
    if match := re.fullmatch(LOCATION, text):
        return _by_line(snapshot, find_file(snapshot, match[1]), int(match[2]))
    if match := re.fullmatch(_NODE_ID, text):
        return _in_file(snapshot, match[1], match[2].replace("::", "."))
    if ":" in text:
        place, _, name = text.rpartition(":")
        if _is_path(place) or _is_in_script(snapshot, place, name):
            return _in_file(snapshot, place, name)
        text = f"{place}.{name}"  # `package.module:function`, as in packaging.
    if "/" in text or "\\" in text or (_has_suffix(text) and _files(snapshot, text)):
        return _in_file(snapshot, text, "<module>")
    return _by_name(snapshot, text)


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
        from difflib import get_close_matches

        known = [path for (path,) in snapshot.rows("SELECT path FROM files ORDER BY path")]
        names = get_close_matches(posixpath.basename(text), set(map(posixpath.basename, known)), 2)
        near = [path for name in names for path in known if posixpath.basename(path) == name]
        _raise_unknown(f"The index has no file {text}.", near)
    status, detail = snapshot.rows("SELECT status, detail FROM files WHERE path = ?", paths[0])[0]
    if status == "skipped":
        raise UnknownSymbolError(f"{paths[0]} was skipped ({detail}), so nothing is known of it.")
    return paths[0]


def tidy(text: str) -> str:
    """Drop what pasting brings along, and bytes that SQLite cannot bind."""
    text = text.encode(errors="replace").decode().strip().strip("`").removesuffix("()")
    if not text:
        raise QueryError("The symbol is empty. Give a name such as Cart.total, or path:line.")
    return text


def last_name(text: str) -> str:
    return re.split(r"[.:]", tidy(text))[-1]


def _is_path(text: str) -> bool:
    return _has_suffix(text) or "/" in text or "\\" in text


def _has_suffix(text: str) -> bool:
    return form_of(text) not in (None, "script")


def _is_in_script(snapshot: Snapshot, place: str, name: str) -> bool:
    """Whether `backup:main` is a script's label. Otherwise `backup` is a module's name."""
    chunks = snapshot.chunks("f.path = ?", place)
    return any(f".{chunk.qualified_name}".endswith(f".{name}") for chunk in chunks)


def _files(snapshot: Snapshot, text: str) -> list[str]:
    written = posixpath.normpath(text.replace("\\", "/"))
    spellings = [written]
    if snapshot.root is not None and "\0" not in text:
        inside = os.path.join(snapshot.root, "")
        for absolute in os.path.abspath(text), os.path.realpath(text):
            if absolute.startswith(inside):
                spellings.append(absolute[len(inside) :].replace(os.sep, "/"))
    # Answers print paths from the root, so that reading wins unless a dot says otherwise.
    for spelling in reversed(spellings) if text.startswith(".") else spellings:
        if snapshot.value("SELECT 1 FROM files WHERE path = ?", tidy(spelling)):
            return [spelling]
    sql = "SELECT path FROM files WHERE substr(path, -length(?1)) = ?1 ORDER BY path"
    return [path for (path,) in snapshot.rows(sql, f"/{written}")]


def _by_chunk_id(snapshot: Snapshot, place: str, line: int, name: str) -> Target:
    chunks = snapshot.chunks("f.path = ?", find_file(snapshot, place))
    # The ids of the oldest indexes hold a method's bare name.
    named = [chunk for chunk in chunks if chunk.qualified_name == name] or [
        chunk for chunk in chunks if chunk.name == name
    ]
    if not named:
        _raise_unknown_name(snapshot, name, f" in {place}")
    return _with_namesakes(min(named, key=lambda chunk: abs(chunk.start_line - line)), chunks)


def _by_line(snapshot: Snapshot, path: str, line: int) -> Target:
    chunks = snapshot.chunks("f.path = ? AND c.kind != 'lambda'", path)
    around = [chunk for chunk in chunks if chunk.start_line <= line <= chunk.end_line]
    if not around:
        raise UnknownSymbolError(f"{path} has no code at line {line}. Check the line number.")
    innermost = max(around, key=lambda chunk: (chunk.kind != "module", len(chunk.qualified_name)))
    return _with_namesakes(innermost, chunks)


def _with_namesakes(chunk: Chunk, chunks: list[Chunk]) -> Target:
    others = [
        other
        for other in chunks
        if other.qualified_name == chunk.qualified_name
        and other != chunk
        and chunk.kind != "lambda"
    ]
    return Target(chunk.qualified_name, [chunk, *others])


def _in_file(snapshot: Snapshot, place: str, name: str) -> Target:
    # Of several files that end alike, only one may define the name.
    paths = _files(snapshot, place)
    paths = paths if len(paths) > 1 else [find_file(snapshot, place)]
    chunks = [chunk for path in paths for chunk in snapshot.chunks("f.path = ?", path)]
    found = (
        [chunk for chunk in chunks if chunk.qualified_name == name]
        or [chunk for chunk in chunks if chunk.qualified_name.endswith(f".{name}")]
        or _inherited(
            snapshot,
            [chunk for chunk in chunks if chunk.qualified_name == name.rpartition(".")[0]],
            name.rpartition(".")[2],
        )
    )
    if not found:
        _raise_unknown_name(snapshot, name, f" in {place}")
    return _only(f"{place}:{name}", found)


def _by_name(snapshot: Snapshot, text: str) -> Target:
    for chunks in _readings(snapshot, text):
        if chunks:
            return _only(text, chunks)
    # The usual case, which the index of names answers without reading every call.
    sql = "SELECT 1 FROM call_sites WHERE name = ? AND outside_name = ? LIMIT 1"
    if snapshot.value(sql, last_name(text), text):
        return Target(text, [])
    sql = """
        SELECT DISTINCT outside_name FROM call_sites
        WHERE outside_name = ?1 OR substr(outside_name, -length(?2)) = ?2 ORDER BY 1
    """
    outside = [name for (name,) in snapshot.rows(sql, text, f".{text}")]
    for name in text, f"builtins.{text}":
        if name in outside:
            return Target(name, [])
    # Last, so that `subprocess.run` never means `tools.subprocess.run` if both are called.
    if chunks := _ending_in(snapshot, text):
        return _only(text, chunks)
    if len(outside) > 1:
        _raise_ambiguous(text, "outside name", {name: name for name in outside})
    if outside:
        return Target(outside[0], [])
    _raise_unknown_name(snapshot, text, "")


def _readings(snapshot: Snapshot, text: str) -> Iterator[list[Chunk]]:
    """What a dotted name can mean, from the most exact reading to the loosest."""
    owner, _, name = text.rpartition(".")
    named = snapshot.chunks("c.name = ? AND c.kind != 'module'", name)
    exact = [chunk for chunk in named if chunk.dotted_name == text]
    yield [chunk for chunk in exact if form_of(chunk.path) == "module"]
    yield _exported(snapshot, owner, name)
    yield exact
    tails = [chunk for chunk in named if f".{chunk.qualified_name}".endswith(f".{text}")]
    yield [chunk for chunk in tails if not snapshot.maker(chunk)]
    yield snapshot.chunks("f.module = ? AND c.kind = 'module'", text)
    yield tails
    if owner and named and owner.count(".") < 50:
        owners = next(filter(None, _readings(snapshot, owner)), None) or _ending_in(snapshot, owner)
        yield _inherited(snapshot, owners, name)


def _ending_in(snapshot: Snapshot, text: str) -> list[Chunk]:
    """What a name means as code writes it after an import, such as `models.CharField`."""
    owner, _, name = text.rpartition(".")
    named = snapshot.chunks("c.name = ? OR c.name = '<module>'", name)
    return [chunk for chunk in named if chunk.dotted_name.endswith(f".{text}")] or snapshot.chunks(
        f"c.id IN ({_EXPORTS} AND substr(m.module, -length(?2)) = ?2)", name, f".{owner}"
    )


def _exported(snapshot: Snapshot, module: str, name: str) -> list[Chunk]:
    return snapshot.chunks(f"c.id IN ({_EXPORTS} AND m.module = ?2)", name, module)


def _inherited(snapshot: Snapshot, owners: list[Chunk], name: str) -> list[Chunk]:
    hierarchy = Hierarchy(snapshot)
    classes = [owner for owner in owners if owner.kind == "class"]
    members = (member for cls in classes for member in hierarchy.members(cls).get(name, ()))
    return list(dict.fromkeys(members))


def _only(text: str, chunks: list[Chunk]) -> Target:
    choices: dict[str, str] = {}
    for chunk in chunks:
        choices.setdefault(chunk.label, f"{chunk.label}  ({chunk.kind}, line {chunk.start_line})")
    if len(choices) > 1:
        _raise_ambiguous(text, "definition", choices)
    return Target(chunks[0].qualified_name, chunks)


def _raise_ambiguous(text: str, noun: str, choices: dict[str, str]) -> NoReturn:
    lines = list(choices.values())[:_MAX_CHOICES]
    if len(choices) > _MAX_CHOICES:
        lines.append(f"and {len(choices) - _MAX_CHOICES:,} more, which `indexer search` can list")
    heading = f"{text} matches {count(len(choices), noun)}. Name one of them:"
    raise AmbiguousSymbolError("\n  ".join([heading, *lines]), list(choices)[:_MAX_CHOICES])


def _raise_unknown_name(snapshot: Snapshot, text: str, where: str) -> NoReturn:
    from difflib import SequenceMatcher, get_close_matches

    name = text.rpartition(".")[2]
    spellings: dict[str, list[str]] = {}
    for (known,) in snapshot.rows("SELECT DISTINCT name FROM chunks WHERE name NOT LIKE '<%'"):
        spellings.setdefault(known.lower(), []).append(known)
    near = [
        chunk
        for lowered in get_close_matches(name.lower(), spellings, _MAX_SUGGESTIONS, 0.7)
        for known in spellings[lowered]
        for chunk in snapshot.chunks("c.name = ?", known)
    ]

    def distance(chunk: Chunk) -> float:
        tail = ".".join(chunk.dotted_name.split(".")[-1 - text.count(".") :])
        return -SequenceMatcher(None, text.lower(), tail.lower()).ratio()

    message = f"No function, class or module is named {text}{where}."
    sql = "SELECT count(*) FROM call_sites WHERE name = ? AND unresolved IS NOT NULL"
    if unresolved := snapshot.value(sql, name):
        message += (
            f" `indexer callers {text} --unresolved` lists "
            f"{count(unresolved, 'unresolved call')} of the name {name}."
        )
    _raise_unknown(message, [chunk.label for chunk in sorted(near, key=distance)])


def _raise_unknown(message: str, near: list[str]) -> NoReturn:
    near = list(dict.fromkeys(near))[:_MAX_SUGGESTIONS]
    advice = "\n  ".join([" Did you mean:", *near]) if near else " Try `indexer search WORDS`."
    raise UnknownSymbolError(message + advice, near)
