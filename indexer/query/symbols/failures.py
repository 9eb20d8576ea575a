"""Say why a text names no one symbol, and what it may have meant."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import NoReturn

from indexer.languages.conventions import Unlisted
from indexer.query.errors import MAX_CHOICES, AmbiguousSymbolError, UnknownSymbolError
from indexer.query.names import cuts
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.symbols.written import last_name, path_spellings
from indexer.query.variables import variables_where
from indexer.query.wording import count
from indexer.workspace.omissions import unchosen_languages, why_left_out
from indexer.workspace.settings import SettingsError, folder_inside, load_settings

_MAX_SUGGESTIONS = 5
_NO_DEFINITION = "No function, class or module"
_DID_YOU_MEAN, _TRY_SEARCH = " Did you mean:", " Try `indexer search WORDS`."


def raise_ambiguous(
    text: str, noun: str, choices: dict[str, str], rest: str = "which `indexer search` can list"
) -> NoReturn:
    lines = list(choices.values())[:MAX_CHOICES]
    if len(choices) > MAX_CHOICES:
        lines.append(f"and {len(choices) - MAX_CHOICES:,} more, {rest}")
    heading = f"{text} matches {count(len(choices), noun)}. Name one of them:"
    raise AmbiguousSymbolError("\n  ".join([heading, *lines]), list(choices)[:MAX_CHOICES])


def raise_unknown_file(snapshot: Snapshot, text: str) -> NoReturn:
    from difflib import get_close_matches

    check_left_out(snapshot, path_spellings(snapshot, text))
    known = snapshot.column("SELECT path FROM files ORDER BY path")
    names = get_close_matches(posixpath.basename(text), set(map(posixpath.basename, known)), 2)
    near = [path for name in names for path in known if posixpath.basename(path) == name]
    raise _unknown(f"The index has no file {text}.", near)


def raise_unknown_name(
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
        message += _language_hint(snapshot)
    if unresolved := snapshot.families.unresolved(name)[1]:
        message += (
            f" `indexer callers {text} --unresolved` lists "
            f"{count(unresolved, 'unresolved call')} of the name {name}."
        )
    raise _unknown(message, [chunk.label for chunk in sorted(near, key=distance)])


def with_near_variables(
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


def unlisted(snapshot: Snapshot, text: str, paths: Sequence[str]) -> list[tuple[str, Unlisted]]:
    """Each with its language. Dialects that share their conventions are asked once."""
    allowed = filter(snapshot.families.allows, snapshot.languages)
    languages = {snapshot.conventions_of(one): one for one in allowed}
    return [
        (language, one)
        for conventions, language in languages.items()
        for one in conventions.unlisted(text, paths)
    ]


def check_left_out(snapshot: Snapshot, spellings: Iterable[str]) -> None:
    """Raise if one of these paths is that of a source file which scans pass over."""
    for path in spellings:
        try:
            why = snapshot.root and folder_inside("", path) and why_left_out(snapshot.root, path)
        except SettingsError:  # An update reports it.
            return
        if why:
            raise UnknownSymbolError(f"{path} exists, but is not indexed: {why}")


def _language_hint(snapshot: Snapshot) -> str:
    """A sentence to follow another, if the settings leave a language out."""
    try:
        unchosen = unchosen_languages(load_settings(snapshot.root)) if snapshot.root else []
    except SettingsError:
        return ""
    return f" The `languages` setting leaves {' and '.join(unchosen)} files out." * bool(unchosen)


def _unknown(message: str, near: list[str]) -> UnknownSymbolError:
    near = list(dict.fromkeys(near))[:_MAX_SUGGESTIONS]
    advice = "\n  ".join([_DID_YOU_MEAN, *near]) if near else _TRY_SEARCH
    return UnknownSymbolError(message + advice, near)
