"""Explain a name or a path that the workspace has, but the index lacks."""

from collections.abc import Iterable, Sequence

from indexer.languages.conventions import Unlisted
from indexer.query.errors import UnknownSymbolError
from indexer.query.snapshot import Snapshot
from indexer.workspace.omissions import unchosen_languages, why_left_out
from indexer.workspace.settings import SettingsError, folder_inside, load_settings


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


def language_hint(snapshot: Snapshot) -> str:
    """A sentence to follow another, if the settings leave a language out."""
    try:
        unchosen = unchosen_languages(load_settings(snapshot.root)) if snapshot.root else []
    except SettingsError:
        return ""
    return f" The `languages` setting leaves {' and '.join(unchosen)} files out." * bool(unchosen)
