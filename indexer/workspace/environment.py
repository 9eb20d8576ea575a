"""Find the environment that holds a workspace's dependencies."""

import os
from contextlib import suppress
from pathlib import Path

from indexer.languages import languages
from indexer.languages.interface import Environment
from indexer.workspace.scanner import Scan
from indexer.workspace.settings import SETTINGS_FILE, SettingsError


def active_environment() -> str:
    """The folder of the one that this process's shell has activated. Empty for none."""
    names = (name for language in languages() for name in language.environment_variables)
    folder = next(filter(None, map(os.environ.get, names)), "")
    return folder and os.path.abspath(folder)


def find_environment(root: Path, scan: Scan, active: str) -> Environment | None:
    """That of the setting, else one in the workspace, else the one in the folder `active`."""
    if named := scan.settings.environment:
        folder = os.path.normpath(os.path.join(root, os.path.expanduser(named)))
        if found := _opened(folder):
            return found
        why = "has no installed packages" if os.path.isdir(folder) else "is no folder"
        raise SettingsError(
            f"Cannot use {root / SETTINGS_FILE}: [tool.indexer] environment is {named!r}, but "
            f"{folder} {why}. Create the environment, or name its top folder, or drop the setting."
        )
    return _opened(_in_workspace(root, scan) or active)


def _opened(folder: str) -> Environment | None:
    return next(filter(None, (one.environment(folder) for one in languages() if folder)), None)


def _in_workspace(root: Path, scan: Scan) -> str:
    """The usual names come first, then any folder of the root, then the nested projects'."""
    usual = [name for language in languages() for name in language.environment_folders]
    markers = [name for language in languages() for name in language.environment_markers]
    folders = list(usual)
    with suppress(OSError), os.scandir(root) as listing:
        folders += sorted(entry.name for entry in listing if entry.is_dir())
    for project in sorted(scan.projects - {""}, key=lambda path: (path.count("/"), path)):
        folders += [f"{project}/{name}" for name in usual]
    for folder in (os.path.join(root, one) for one in folders):
        if os.path.isdir(folder) and any(os.path.exists(f"{folder}/{one}") for one in markers):
            return os.path.normpath(folder)
    return ""
