"""Compare an index with the marks of a case."""

import sqlite3

from indexer.languages.python.forms import is_template
from tests.python.resolve.suites import definitions, end_of_call
from tests.sync.support import connect

_CANDIDATES = """
    SELECT s.*, r.*, via.qualified_name AS via, home.path || ':' || callee.qualified_name AS target
    FROM call_sites s JOIN files f ON f.id = s.file_id
    LEFT JOIN resolutions r ON r.site_id = s.id
    LEFT JOIN chunks callee ON callee.id = r.callee_id
    LEFT JOIN files home ON home.id = callee.file_id
    LEFT JOIN chunks via ON via.id = r.via_id
    WHERE f.path = ? AND s.end_line = ?
"""
_DEFINED = "SELECT qualified_name FROM chunks c JOIN files f ON f.id = c.file_id WHERE f.path = ?"
_TRIGGERS = """
    SELECT t.kind, t.name FROM triggers t JOIN chunks c ON c.id = t.definition_id
    JOIN files f ON f.id = c.file_id WHERE f.path = ? AND c.qualified_name = ?
"""
_SITE_COLUMNS = ("kind", "outside_name", "unresolved")


def failures(case, database):
    """A message for each mark that the index contradicts."""
    with connect(database) as connection:
        connection.row_factory = sqlite3.Row
        for mark in case.marks:
            text = case.files[mark.path]
            on_line = connection.execute(_CANDIDATES, (mark.path, mark.line)).fetchall()
            own = {name for (name,) in connection.execute(_DEFINED, (mark.path,))}
            if mark.syntax == "trigger":
                differences = _trigger_differences(case, mark, connection)
            else:
                differences = _differences(mark, _rows_of(mark, text, on_line), own)
            for difference in differences:
                written = text.splitlines()[mark.line - 1].strip()
                yield f"{mark.path}:{mark.line}: {written}\n    but {difference}"


def _trigger_differences(case, mark, connection):
    place = ("trigger", mark.path, mark.line)
    on_line = (one for one in case.marks if (one.syntax, one.path, one.line) == place)
    expected = {(one.name, name) for one in on_line for name in one.targets}
    definition = definitions(case.files[mark.path])[mark.line]
    actual = {tuple(row) for row in connection.execute(_TRIGGERS, (mark.path, definition))}
    if actual != expected:
        yield f"triggers = {sorted(actual)}"


def _rows_of(mark, text, on_line):
    if mark.syntax == "calls" and is_template(mark.path):
        return [row for row in on_line if (row["syntax"], row["name"]) == ("call", mark.name)]
    if mark.syntax == "calls":
        end = end_of_call(mark, text)
        return [row for row in on_line if (row["syntax"], row["end_col"]) == ("call", end)]
    return [r for r in on_line if r["syntax"] == mark.syntax and mark.name in ("*", r["name"])]


def _differences(mark, rows, own):
    def with_paths(targets):
        return {
            one if ":" in one else f"{mark.path if one in own else 'zoo.py'}:{one}"
            for one in targets - {"-"}
        }

    if mark.syntax == "calls" and not rows and not is_template(mark.path):
        yield "the call has no site"
        return
    likely = [row for row in rows if row["confidence"] in ("certain", "probable")]
    if (targets := {row["target"] for row in likely}) != with_paths(mark.targets):
        yield f"targets = {sorted(targets)}"
    for column, expected in mark.columns.items():
        if column == "possible":
            actual = {row["target"] for row in rows if row["confidence"] == "possible"}
            expected = with_paths(expected)
        else:
            actual = {row[column] or "-" for row in (rows if column in _SITE_COLUMNS else likely)}
        if actual != expected:
            yield f"{column} = {sorted(actual)}"
