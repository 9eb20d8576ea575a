"""Read the suites in tests/cpp/cases, whose README describes them, and compare their marks."""

import re
import sqlite3
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests.sync.support import connect

_MARK = re.compile(r"(call|operator|delete|reference|iteration) (\S+) -> (.+?)(?: \| (.+))?")
_SITES = """
    SELECT s.*, r.* FROM call_sites s JOIN files f ON f.id = s.file_id
    LEFT JOIN resolutions r ON r.site_id = s.id
    WHERE f.path = ? AND s.line = ? AND s.syntax = ? AND s.name = ?
"""
_CHUNKS = """
    SELECT c.id, qualified_name FROM chunks c JOIN files f ON f.id = file_id
    ORDER BY path, start_line, ordinal
"""
_SITE_COLUMNS = ("kind", "outside_name", "unresolved", "caller")


class Case(NamedTuple):
    name: str
    files: dict[str, str]
    partial: set[str]


def all_cases():
    for suite in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        sections = re.split(r"(?m)^=== (.+)\n", suite.read_text(encoding="utf-8"))[1:]
        for title, section in zip(sections[::2], sections[1::2], strict=True):
            main, *others = re.split(r"(?m)^--- (.+)\n", section)
            texts = dict(zip(others[::2], others[1::2], strict=True))
            texts |= {"main.cc": main} if main.strip() else {}
            files = {heading.split()[0]: text for heading, text in texts.items()}
            partial = {heading.split()[0] for heading in texts if heading.endswith("(partial)")}
            yield Case(f"{suite.stem}-{title.replace(' ', '-')}", files, partial)


def marks(case):
    for path, text in case.files.items():
        for number, line in enumerate(text.splitlines(), 1):
            for comment in re.split(r"// |/\* | \*/", line)[1:]:
                if " -> " in comment:
                    mark = _MARK.fullmatch(comment.strip())
                    assert mark, f"This is no valid mark: {line}"
                    yield path, number, *mark.groups("")


def failures(case, database):
    """A message for each mark that the index contradicts."""
    with connect(database) as connection:
        labels = _labels(connection.execute(_CHUNKS).fetchall())
        connection.row_factory = sqlite3.Row
        for path, line, syntax, name, targets, columns in marks(case):
            rows = connection.execute(_SITES, (path, line, syntax, "" if name == "*" else name))
            expected = {"targets": set(targets.split(", "))}
            for column, values in re.findall(r"(\w+)=(.+?)(?= \w+=|$)", columns):
                expected[column] = set(values.split("+"))
            rows = [_labelled(row, labels) for row in rows]
            for column, values in expected.items():
                if (actual := _values(rows, column)) != values:
                    written = case.files[path].splitlines()[line - 1].strip()
                    yield f"{path}:{line}: {written}\n    but {name} has {column} {sorted(actual)}"


def _labels(chunks):
    totals, seen, labels = Counter(name for _, name in chunks), Counter(), {None: None}
    for chunk_id, name in chunks:
        seen[name] += 1
        labels[chunk_id] = name.replace(", ", ",") + f"#{seen[name]}" * (totals[name] > 1)
    return labels


def _labelled(row, labels):
    return {**row, **{role: labels[row[f"{role}_id"]] for role in ("caller", "callee", "via")}}


def _values(rows, column):
    likely = [row for row in rows if row["confidence"] in ("certain", "probable")]
    if column == "targets":
        return {row["callee"] for row in likely} or {"nothing" if rows else "no site"}
    if column == "possible":
        return {row["callee"] for row in rows if row["confidence"] == "possible"} or {"-"}
    return {row[column] or "-" for row in (rows if column in _SITE_COLUMNS else likely)}
