"""Paths inside a workspace: relative, with `/`, and "" for the root."""

from collections.abc import Collection, Iterator


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """From the path's own folder up to the root."""
    while path:
        path = parent(path)
        yield path


class Projects:
    """The folders that are built or packaged on their own. The root is always one."""

    def __init__(self, folders: Collection[str]) -> None:
        self.folders = frozenset(folders) | {""}
        self._by_folder: dict[str, str] = {}

    def of(self, path: str) -> str:
        """The project that holds a path, or the path at the start of a key or id."""
        folder = parent(path)
        project = self._by_folder.get(folder)
        if project is None:
            project = next(one for one in folders_above(f"{folder}/") if one in self.folders)
            self._by_folder[folder] = project
        return project

    def of_all(self, paths: Collection[str]) -> list[str]:
        if len(self.folders) == 1:
            return [""] if paths else []
        return sorted(set(map(self.of, paths)))
