"""Explain what the settings and the scan leave out, or name in vain."""

import os
from itertools import accumulate
from pathlib import Path

from indexer.languages import language_of, languages
from indexer.paths import join, parent
from indexer.workspace.checkout import Checkout
from indexer.workspace.listing import Inherited, Lister
from indexer.workspace.names import special_names
from indexer.workspace.patterns import Patterns
from indexer.workspace.scripts import Scripts
from indexer.workspace.settings import SETTINGS_FILE, Settings, load_settings

_WHERE = f"under [tool.indexer] in {SETTINGS_FILE}"
_INCLUDE = f"To index it, name it in `include` {_WHERE}."


def why_left_out(root: Path, path: str) -> str | None:
    """Why a scan passes over a source file that exists, and the remedy. None if it does not."""
    language = language_of(path)
    if not (language and os.path.isfile(root / path)):
        return None
    settings = load_settings(root)
    if settings.languages and not language.is_chosen(path, settings.languages):
        return f"`languages` {_WHERE} lacks {language.name_at(path)}."
    checkout = Checkout(root)
    checkout.refresh(afresh=True)
    lister, inherited = Lister(root, settings, checkout, Scripts(None)), Inherited(checkout.rules)
    is_excluded = False
    for step in accumulate(path.split("/"), join):
        if not (listing := lister.list(parent(step), inherited)):
            return None
        if why := listing.skipped.get(parent(step)):
            return f"{parent(step)}: {why}."
        if not listing.is_entered:
            return f"{parent(step)} is a virtual environment. {_INCLUDE}"
        is_excluded = is_excluded or bool(Patterns(settings.exclude).match(step, step != path))
        if step in listing.folders:
            inherited = listing.folders[step]
        elif why := listing.skipped.get(step):
            return f"{step}: {why}."
        elif step.rpartition("/")[2] in special_names().tool_folders:
            return f"{step} is a tool's folder, which is never indexed."
        elif standing := listing.unwanted.get(step):
            if standing == "ignored":
                return f"a .gitignore or .git/info/exclude ignores {step}. {_INCLUDE}"
            if standing == "built":
                return f"it lies in a folder that a build fills. {_INCLUDE}"
            if is_excluded:
                return f"the `exclude` setting covers {step}. {_INCLUDE}"
            return f"it lies in a nested checkout or a virtual environment. {_INCLUDE}"
        else:
            break
    return None


def unchosen_languages(settings: Settings) -> list[str]:
    known = (name for language in languages() for name in language.choices())
    return [name for name in known if settings.languages and name not in settings.languages]


def idle_settings(root: Path, settings: Settings) -> list[str]:
    """A notice for each that has no effect. It is no error, as a build may yet make a folder."""
    return [
        f"`include-paths` {_WHERE} holds {folder!r}, which is no folder of the workspace."
        for folder in settings.include_paths
        if not os.path.isdir(root / folder)
    ]
