"""What the settings and a build's own file say of include paths and macros.

Such a file can be large, and every query needs it. So the index keeps it as read, with its stamp.
"""

import json
import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from indexer.languages import languages
from indexer.languages.interface import Build, Language
from indexer.workspace import Scan, is_racy, size_of, stamp_of

MAX_BUILD_BYTES = 200 * 1024 * 1024


class BuildFile(NamedTuple):
    """As it was read."""

    path: str = ""
    stamp: str = ""  # Empty where a later write could leave the same one.
    notice: str = ""  # Why it is of no use.
    build: Build = Build()

    def properties(self) -> dict[str, str]:
        return {"build": json.dumps(self), "build_notice": self.notice}


class BuildOptions(NamedTuple):
    """As `Tree` has them."""

    include_paths: tuple[str, ...]
    defines: tuple[str, ...]


def find_build_file(root: Path) -> tuple[Language, str, str] | None:
    """The first that there is, with its path and stamp. Git may ignore it, and it may be a link."""
    for language in languages():
        for pattern in language.build_files:
            with suppress(OSError):
                for file in sorted(root.glob(pattern)):
                    with suppress(OSError):
                        if S_ISREG((status := file.stat()).st_mode):
                            return language, file.relative_to(root).as_posix(), stamp_of(status)
    return None


def remembered_build_file(properties: Mapping[str, str]) -> BuildFile:
    try:
        path, stamp, notice, build = json.loads(properties["build"])
        return BuildFile(path, stamp, notice, Build(*map(tuple, build)))
    except (KeyError, ValueError, TypeError):
        return BuildFile()


def read_build_file(root: Path, scan: Scan, known: BuildFile) -> BuildFile:
    found = find_build_file(root)
    if found is None or not any(map(found[0].claims, scan.files)):
        return BuildFile()
    language, path, stamp = found
    if (known.path, known.stamp) == (path, stamp):
        return known
    trusted = "" if is_racy(stamp) else stamp
    try:
        if size_of(stamp) > MAX_BUILD_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BUILD_BYTES >> 20} MB")
        file = Path(os.path.realpath(root / path))
        return BuildFile(
            path, trusted, "", language.build(file.read_bytes(), file.parent.as_posix())
        )
    except (OSError, ValueError) as error:
        why = f"it cannot be read ({error.strerror})" if isinstance(error, OSError) else error
        notice = (
            f"{ascii(path)[1:-1]} is not used, as {why}. Headers are found without it. Make it "
            "anew, or remove it and set include-paths and defines under [tool.indexer]."
        )
        return BuildFile(path, "" if isinstance(error, OSError) else trusted, notice)


def build_options(root: Path, scan: Scan, build: Build) -> BuildOptions:
    """The settings outrank the build: their folders come first, and their macros last."""
    top = _checkout_of(build.sources, scan.files, f"{root.as_posix().rstrip('/')}/")
    inside = [one[len(top) :] for one in build.include_paths if f"{one}/".startswith(top)]
    folders = dict.fromkeys((*scan.settings.include_paths, *inside))
    return BuildOptions(tuple(folders), (*build.defines, *scan.settings.defines))


def _checkout_of(sources: Sequence[str], paths: Collection[str], root: str) -> str:
    """Where the workspace lay when the build was made: what most of its files suggest."""
    votes: Counter[str] = Counter()
    for source in sources:
        starts = [at + 1 for at, sign in enumerate(source) if sign == "/"]
        votes.update(source[:start] for start in starts if source[start:] in paths)
    return min(votes, key=lambda top: (-votes[top], top != root, len(top), top), default=root)
