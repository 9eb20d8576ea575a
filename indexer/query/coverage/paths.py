"""Match the paths of measured files, from any checkout or installation, with the workspace's."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from indexer.languages.conventions import Chunk

_INSTALLED = re.compile(r".*/(?:site|dist)-packages/(.*)")


def match_paths(
    measured: Collection[str], modules: Collection[Chunk], root: Path, data_folder: Path
) -> dict[str, str]:
    """The workspace's path for each measured one that has any."""
    own = {module.path for module in modules}
    installed = _as_installed(modules)
    found, foreign = {}, {}
    for original in measured:
        path = original.replace("\\", "/")
        is_relative = not re.match(r"/|\w:/", path)
        # A relative path starts where the tests ran, which is usually where the data lies.
        places = [data_folder / path, root / path] if is_relative else [Path(path)]
        inside = [inner for place in places if (inner := _below(root, place))]
        if known := next((inner for inner in inside if inner in own), None):
            found[original] = known
        elif match := _INSTALLED.match(f"/{path}"):
            found.update({original: installed[match[1]]} if match[1] in installed else {})
        elif is_relative or not any((root / inner).exists() for inner in inside):
            foreign[original] = path
    names = installed | {path: path for path in own}
    return _from_other_checkouts(foreign, names, len(found)) | found


def _below(root: Path, place: Path) -> str | None:
    real = Path(os.path.realpath(place)) if "\0" not in str(place) else place
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None


def _as_installed(modules: Collection[Chunk]) -> dict[str, str]:
    """The files by their paths from the folder that they are imported from, where that is clear."""
    found = defaultdict(list)
    for module in modules:
        folder = module.module.replace(".", "/")
        if (start := f"/{module.path}".rfind(f"/{folder}")) >= 0:
            found[module.path[start:]].append(module.path)
    return {name: paths[0] for name, paths in found.items() if len(paths) == 1}


def _from_other_checkouts(
    foreign: dict[str, str], names: dict[str, str], local: int
) -> dict[str, str]:
    """A checkout is a folder below which most of what was measured has a name of ours.

    That keeps some other package's `utils.py` from being taken for the workspace's.
    """
    below = Counter(top for path in foreign.values() for top, _ in _splits(path))
    fitting = Counter(
        top for path in foreign.values() for top, rest in _splits(path) if rest in names
    )
    most = max(local, *fitting.values(), 0)
    checkouts = {top for top, n in fitting.items() if 2 * n >= max(below[top], most)}
    found = {}
    for original, path in foreign.items():
        fits = [(top, rest) for top, rest in _splits(path) if top in checkouts and rest in names]
        if fits:
            found[original] = names[fits[0][1]]
    return found


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a path into a folder and the rest, the shortest folder first."""
    for start in (0, *(slash.end() for slash in re.finditer("/", path))):
        yield path[:start], path[start:]
