"""What the scorers of both languages share."""

import argparse
import gzip
import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("projects", nargs="*", help="name prefixes; all projects by default")
    parser.add_argument(
        "--indexer",
        type=shlex.split,
        default=[sys.executable, "-P", "-m", "indexer"],
        help="the command that runs the product",
    )
    parser.add_argument("--possible", action="store_true", help="count `possible` edges too")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="show N per project")
    parser.add_argument("--json", action="store_true", help="print JSON")


def load_truth(path: Path) -> dict[str, Any]:
    truth: dict[str, Any] = json.loads(gzip.decompress(path.read_bytes()))
    return truth


def recordings(folder: Path, prefixes: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The projects that start with one of these, or all, each with its truth."""
    paths = [one for one in folder.glob("*.json.gz") if one.name.startswith(tuple(prefixes) or "")]
    if not paths:
        sys.exit(f"No such project. The recorded ones are in {folder}.")
    for path in sorted(paths):
        yield path.name.removesuffix(".json.gz"), load_truth(path)


def percentage(trials: list[bool]) -> float:
    return 100 * sum(trials) / len(trials) if trials else 0.0


def show_misses(project: str, misses: list[str], count: int) -> None:
    for miss in misses[:: max(1, len(misses) // count)][:count] if count else ():
        print(project, miss, file=sys.stderr)
