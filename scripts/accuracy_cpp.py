#!/usr/bin/env python3
"""Score the index against the calls that a compiler resolved in C and C++ projects.

Run this with the project's development environment. accuracy/cpp/README.md defines the columns and
says how the calls were recorded.
"""

import argparse
import json
import re
import sqlite3
import subprocess
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.corpus import package_tree
from benchmarks.truth import add_scoring_options, percentage, recordings, show_misses

TRUTH = Path(__file__).parent / "accuracy" / "cpp"
COLUMNS = ("found", "methods", "right", "precision", "certain")
KINDS = (
    *("simple_function", "namespaced_function", "member_method", "static_method"),
    *("template_function", "constructor", "destructor", "call_operator", "operator", "macro"),
)

Site = tuple[str, int, str]  # Its path, line and name.
Answers = dict[Site, dict[str, str]]  # The confidence of each chunk id that is named there.
Row = dict[str, float]  # Percentages. A column with nothing to measure is absent.


def read_index(database: Path, *, possible: bool) -> Answers:
    answers: Answers = defaultdict(dict)
    query = """
        SELECT path, line, name, callee_chunk_id, confidence FROM call_edges
        WHERE callee_path NOT NULL
    """
    with closing(sqlite3.connect(database)) as connection:
        for path, line, name, chunk_id, confidence in connection.execute(query):
            if (possible or confidence != "possible") and "<lambda" not in chunk_id:
                named = answers[path, line, name]
                if named.get(chunk_id) != "certain":
                    named[chunk_id] = confidence
    return answers


def matches(chunk_id: str, targets: list[list[Any]]) -> bool:
    """Whether the chunk is one of the targets: same file, around its line, same last name."""
    parts = re.fullmatch(r"(.+?):(\d+)-(\d+):(\w+):(.*)", chunk_id, re.DOTALL)
    assert parts, chunk_id
    file, start, end, kind, qualified = parts.groups()
    return any(
        path == file
        and int(start) <= line <= int(end)
        and (kind == "class") == (form == "class")
        and re.search(rf"(^|[.:]){re.escape(name)}(<.*>)?$", "".join(qualified.split()))
        for path, line, name, form in targets
    )


def score(truth: dict[str, Any], answers: Answers) -> tuple[Row, list[str]]:
    """Percentages by column and kind, and a line for each missing or wholly wrong answer."""
    trials: dict[str, list[bool]] = defaultdict(list)
    allowed: dict[Site, list[list[Any]]] = defaultdict(list)
    misses = []
    for path, line, _col, name, kind, is_member, targets, overriders in truth["sites"]:
        fair, named = targets + overriders, list(answers.get((path, line, name), ()))
        allowed[path, line, name] += fair
        if fair:
            hit = any(matches(chunk_id, fair) for chunk_id in named)
            for column in ("found", kind, "methods") if is_member else ("found", kind):
                trials[column].append(hit)
            if not hit:
                really = [f"{file}:{at} ({form})" for file, at, _, form in fair[:3]]
                misses.append(f"{path}:{line} {name} [{kind}] is {really}, named {named[:3]}")
    for (path, line, name), fair in allowed.items():
        if levels := answers.get((path, line, name)):
            good = {chunk_id: matches(chunk_id, fair) for chunk_id in levels}
            trials["right"].append(any(good.values()))
            trials["precision"] += good.values()
            trials["certain"] += [good[one] for one in levels if levels[one] == "certain"]
            if not fair:
                misses.append(f"{path}:{line} {name} is outside code, named {list(levels)[:3]}")
    return {one: percentage(trials[one]) for one in COLUMNS + KINDS if trials[one]}, misses


def average(rows: dict[str, Row]) -> Row:
    values = {one: [row[one] for row in rows.values() if one in row] for one in COLUMNS + KINDS}
    return {column: mean(found) for column, found in values.items() if found}


def table(title: str, columns: tuple[str, ...], rows: dict[str, Row]) -> str:
    heads = [re.sub("_(function|method)", "", column) for column in columns]
    widths = [max(len(head), 7) + 2 for head in heads]
    cells = {title: heads}
    for name, row in rows.items():
        cells[name] = [f"{row[column]:.1f}" if column in row else "-" for column in columns]
    return "\n".join(
        f"{name:22}" + "".join(map(str.rjust, texts, widths)) for name, texts in cells.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_scoring_options(parser)
    parser.add_argument("--more", action="store_true", help="score the nine further projects")
    options = parser.parse_args()
    rows = {}
    for project, truth in recordings(TRUTH / "more" if options.more else TRUTH, options.projects):
        source = truth["source"]
        tree = package_tree(source["registry"], source["package"], source["version"])
        with tempfile.TemporaryDirectory() as folder:
            database = Path(folder, "index.db")
            command = [*options.indexer, "rebuild", tree / source["folder"], "--db", database]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            rows[project], misses = score(truth, read_index(database, possible=options.possible))
        show_misses(project, misses, options.misses)
    rows["mean"] = average(rows)
    tables = table("", COLUMNS, rows), table("found by kind", KINDS, rows)
    print(json.dumps(rows) if options.json else "\n\n".join(tables))


if __name__ == "__main__":
    main()
