"""The definitions that a project's packaging files name."""

from functools import partial

from indexer.languages.conventions import IndexView
from indexer.languages.python.entry_points import declared
from indexer.paths import join


def entry_points(index: IndexView) -> set[str]:
    """The dotted names that the workspace's projects declare as scripts or plug-ins."""

    def read(folder: str, name: str) -> bytes:
        return index.read(join(folder, name))

    found = (one for folder in index.folders() for one in declared(partial(read, folder)))
    return {one.target.replace(":", ".") for one in found if ":" in one.target}
