"""The daemon's lines, and the file of bounded size that keeps them in the background."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from indexer.sync import Update

# A full log becomes `daemon.log.1`, in place of the one before.
LOG_LIMIT_BYTES = 512 * 1024
_MOST_PROBLEMS = 5


def lines_of(news: "Update | str") -> list[str]:
    """Return one line for a message or a batch, and one for each file that it could not read."""
    if isinstance(news, str):
        return [news]
    changes = {"added": news.added, "changed": news.changed, "removed": news.removed}
    parts = [f"{verb} {_name(paths)}" for verb, paths in changes.items() if paths]
    parts.append(f"resolved {len(news.resolved):,}")
    touched = {*news.added, *news.changed, *news.resolved}
    problems = [f"{path}: {why}" for path, why in sorted(news.problems.items()) if path in touched]
    if (hidden := len(problems) - _MOST_PROBLEMS) > 0:
        problems[_MOST_PROBLEMS:] = [f"and {hidden:,} more, which `indexer status` names"]
    problems += news.notices
    return [f"{', '.join(parts)} in {news.seconds:.2f} s", *(f"  {line}" for line in problems)]


def append(path: Path, news: "Update | str") -> None:
    """Add to the log, which is opened each time because its folder may have been replaced."""
    now = time.strftime("%Y-%m-%d %H:%M:%S")
    # A file's name could otherwise redraw the terminal of whoever reads the log.
    lines = (line if line.isprintable() else ascii(line) for line in lines_of(news))
    with suppress(OSError):
        if path.is_symlink() or (path.exists() and path.stat().st_size >= LOG_LIMIT_BYTES):
            os.replace(path, f"{path}.1")
        with path.open("a", encoding="utf-8") as stream:
            stream.writelines(f"{now} {line}\n" for line in lines)


def _name(paths: list[str]) -> str:
    return paths[0] if len(paths) == 1 else f"{len(paths):,} files"
