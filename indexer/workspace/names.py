"""The names that mean something to a scan: its own, and those that the languages add."""

from functools import cache
from typing import NamedTuple

from indexer.languages import language_of, languages
from indexer.workspace.location import INDEX_FOLDER
from indexer.workspace.settings import SETTINGS_FILE

CHECKOUT_MARKERS = frozenset({".git", ".hg"})


class SpecialNames(NamedTuple):
    markers: frozenset[str]  # All that change what their folder is, or what it holds.
    environment_markers: frozenset[str]
    tool_folders: frozenset[str]  # Never entered.
    # By name: the file beside one that marks it, or "", and the language that it hides.
    build_folders: dict[str, tuple[str, str]]


@cache
def special_names() -> SpecialNames:
    markers = {*CHECKOUT_MARKERS, ".gitignore", SETTINGS_FILE}
    environment_markers: set[str] = set()
    tool_folders = {*CHECKOUT_MARKERS, ".svn", INDEX_FOLDER}
    built = {name: (marker, one.name) for one in languages() for marker, name in one.build_folders}
    markers.update(marker for marker, _ in built.values() if marker)
    for language in languages():
        markers |= language.project_markers | language.environment_markers
        markers |= language.test_settings_files
        environment_markers |= language.environment_markers
        tool_folders |= language.tool_folders
    return SpecialNames(
        frozenset(markers), frozenset(environment_markers), frozenset(tool_folders), built
    )


def is_relevant(path: str, *, is_folder: bool = False) -> bool:
    """Say whether a change to a regular file, or a folder, at this path can change a scan."""
    name, special = path.rpartition("/")[2], special_names()
    if name in special.markers:
        return True
    return name not in special.tool_folders if is_folder else language_of(path) is not None
