#!/usr/bin/env python3
"""Score the index against the calls that real test suites were seen to make.

Run this with the project's development environment. accuracy/README.md defines the columns and
says how the calls were recorded.
"""

import argparse
import json
import os
import sqlite3
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.corpus import set_environment, source_tree
from benchmarks.truth import add_scoring_options, percentage, recordings, show_misses

TRUTH = Path(__file__).parent / "accuracy"
COLUMNS = ("found", "methods", "recall", "right", "precision", "certain", "orphans")

Position = tuple[str, int, int]  # path, end line and end column of the call expression


@dataclass
class Answers:
    """Each written call's targets with their confidence, and all that any edge reaches."""

    targets: dict[Position, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    reached: set[str] = field(default_factory=set)


def read_index(database: Path, *, possible: bool) -> Answers:
    answers = Answers()
    query = (
        "SELECT path, end_line, end_col, syntax, callee_path, callee, confidence FROM call_edges"
    )
    with closing(sqlite3.connect(database)) as connection:
        for path, line, col, syntax, callee_path, callee, confidence in connection.execute(query):
            if confidence == "possible" and not possible:
                continue
            target = f"{callee_path}:{callee}"
            answers.reached.add(target)
            if syntax == "call" and "<lambda" not in callee:
                answers.targets[path, line, col][target] = confidence
    return answers


def score(truth: dict[str, Any], answers: Answers) -> tuple[dict[str, float], list[str]]:
    """Percentages by column, and one line for each site with a missing or wholly wrong answer."""
    trials: dict[str, list[bool]] = defaultdict(list)
    misses = []
    for path, line, _col, end_line, end_col, name, is_attribute, ran in truth["sites"]:
        named = answers.targets.get((path, end_line, end_col), {})
        fair = {alias for aliases in ran for alias in aliases}
        hit = not fair.isdisjoint(named)
        if ran:
            trials["found"].append(hit)
            trials["recall"] += [any(alias in named for alias in aliases) for aliases in ran]
            if is_attribute:
                trials["methods"].append(hit)
        if named:
            trials["right"].append(hit)
            trials["precision"] += [target in fair for target in named]
            trials["certain"] += [t in fair for t, level in named.items() if level == "certain"]
        if (ran or named) and not hit:
            really = [aliases[0] for aliases in ran][:3] or "outside code"
            misses.append(f"{path}:{line} {name}() ran {really}, named {list(named)[:3]}")
    trials["orphans"] = [function not in answers.reached for function in truth["called"]]
    return {column: percentage(trials[column]) for column in COLUMNS}, misses


def judge_guesses(truth: dict[str, Any], database: Path) -> Iterator[tuple[float, bool]]:
    """For each executed call and each score among its guesses: whether one of that score ran."""
    guesses: dict[Position, dict[float, set[str]]] = defaultdict(lambda: defaultdict(set))
    query = """
        SELECT path, end_line, end_col, score, callee_path || ':' || callee FROM call_edges
        WHERE reason = 'heuristic_match' AND syntax = 'call'
    """
    with closing(sqlite3.connect(database)) as connection:
        for path, line, col, guess_score, target in connection.execute(query):
            guesses[path, line, col][guess_score].add(target)
    for path, _line, _col, end_line, end_col, _name, _is_attribute, ran in truth["sites"]:
        fair = {alias for aliases in ran for alias in aliases}
        for guess_score, targets in guesses.get((path, end_line, end_col), {}).items():
            yield guess_score, not fair.isdisjoint(targets)


def calibration_table(rows: list[dict[str, float]]) -> str:
    lines = [f"{'score':>10}{'calls':>10}{'ran':>10}"]
    lines += [f"{row['score']:10g}{row['calls']:10}{row['ran']:10.1f}" for row in rows]
    return "\n".join(lines)


def table(rows: dict[str, dict[str, float]]) -> str:
    lines = [" " * 20 + "".join(f"{column:>10}" for column in COLUMNS)]
    for name, row in rows.items():
        lines.append(f"{name:20}" + "".join(f"{row[column]:10.1f}" for column in COLUMNS))
    return "\n".join(lines)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_scoring_options(parser)
    parser.add_argument("--apps", action="store_true", help="the applications, not the libraries")
    parser.add_argument("--bare", action="store_true", help="without their dependencies")
    parser.add_argument(
        "--calibration", action="store_true", help="also show how often guesses of each score ran"
    )
    return parser.parse_args()


def _not_activated() -> dict[str, str]:
    """The indexer would take an active environment for the project's."""
    return {key: os.environ[key] for key in os.environ.keys() - {"VIRTUAL_ENV", "CONDA_PREFIX"}}


def main() -> None:
    options = parse_options()
    rows = {}
    guesses: dict[float, list[bool]] = defaultdict(list)
    for project, truth in recordings(TRUTH / "apps" if options.apps else TRUTH, options.projects):
        requirements = [] if options.bare else truth.get("requirements", [])
        set_environment(source_tree(project), requirements)
        with tempfile.TemporaryDirectory() as folder:
            database = Path(folder, "index.db")
            command = [*options.indexer, "rebuild", source_tree(project), "--db", database]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=_not_activated())
            rows[project], misses = score(truth, read_index(database, possible=options.possible))
            if options.calibration:
                for guess_score, ran in judge_guesses(truth, database):
                    guesses[guess_score].append(ran)
        show_misses(project, misses, options.misses)

    rows["mean"] = {column: mean(row[column] for row in rows.values()) for column in COLUMNS}
    calibration = [
        {"score": guess_score, "calls": len(trials), "ran": percentage(trials)}
        for guess_score, trials in sorted(guesses.items(), reverse=True)
    ]
    if options.json:
        print(json.dumps({**rows, "calibration": calibration} if options.calibration else rows))
    else:
        print(table(rows))
        if options.calibration:
            print(f"\n{calibration_table(calibration)}")


if __name__ == "__main__":
    main()
