"""Old indexes are read as they are, quirks and all, and bad ones are refused."""

import json
import os
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from indexer.errors import IndexerError
from indexer.legacy import is_old_index, open_old_index
from indexer.legacy.call_graph import read_call_graph

DATA = Path(__file__).parents[1] / "data"
BARE = DATA / "legacy" / "bare_call_graph.json"
DEFINITIONS = "SELECT chunk_id FROM chunks WHERE kind != 'module' ORDER BY start_line, chunk_id"
EDGES = "SELECT caller, line, target FROM imported_edges ORDER BY 1, 2, 3"


def rows(path, query):
    with closing(open_old_index(path)) as connection:
        return [row if len(row) > 1 else row[0] for row in connection.execute(query)]


@pytest.fixture
def graph(tmp_path):
    def write(nodes, calls=()):
        keys = "source", "target", "line", "is_method"
        edges = [
            call if isinstance(call, dict) else dict(zip(keys, (*call, False), strict=True))
            for call in calls
        ]
        nodes = [{"id": node} if isinstance(node, str) else node for node in nodes]
        path = tmp_path / "graph.json"
        path.write_text(json.dumps({"nodes": nodes, "edges": edges}))
        return path

    return write


@pytest.mark.parametrize(
    ("sample", "by_confidence"),
    [
        ("bare", [("possible", 22)]),
        # Nine by the bare name, and five whose class part names no class with such a method.
        ("qualified", [("possible", 14), ("probable", 3)]),
        ("multigraph", [("possible", 3), ("probable", 13)]),
    ],
)
def test_samples_match_by_qualified_name_first_and_bare_name_second(sample, by_confidence):
    query = """SELECT confidence, count(*) FROM call_edges
        WHERE callee = 'ExceptionExtractor.extract' AND reason = 'bare_name' GROUP BY 1"""
    assert rows(DATA / "legacy" / f"{sample}_call_graph.json", query) == by_confidence


def test_bare_ids_recover_the_classes_that_qualified_ids_state():
    qualified = DATA / "legacy" / "qualified_call_graph.json"
    assert rows(BARE, DEFINITIONS) == rows(qualified, DEFINITIONS)


def test_every_edge_is_on_the_line_of_its_call():
    edges = rows(BARE, "SELECT path, line, name FROM imported_edges WHERE name NOT LIKE '%_result'")
    assert len(edges) == 67
    for path, line, name in edges:
        assert f"{name}(" in (BARE.parent / "workspace" / path).read_text().splitlines()[line - 1]


def test_the_edges_of_an_ambiguous_call_are_one_site():
    query = "SELECT count(DISTINCT site_id), count(*) FROM call_edges WHERE caller LIKE '%test_one'"
    assert rows(DATA / "legacy" / "multigraph_call_graph.json", query) == [(1, 6)]


def test_the_copy_cannot_be_written_to():
    with closing(open_old_index(BARE)) as connection, pytest.raises(sqlite3.OperationalError):
        connection.execute("DELETE FROM resolutions")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_paths_and_a_byte_order_mark_change_nothing(tmp_path, encoding):
    path = tmp_path / "graph.json"
    path.write_text(BARE.read_text().replace("/", "\\\\"), encoding=encoding, newline="\r\n")
    assert is_old_index(path)
    query = "SELECT * FROM call_edges ORDER BY site_id, callee_chunk_id"
    assert rows(path, query) == rows(BARE, query)


def test_a_windows_id_and_its_twin_are_one_chunk(graph):
    windows, twin = "app\\a.py:1-5:function:f", "app/a.py:1-5:function:f"
    path = graph([windows, twin], [(windows, "g", 2), (twin, "g", 2), (twin, "h", 3)])
    assert rows(path, DEFINITIONS) == [twin]
    assert rows(path, EDGES) == [("f", 2, "g"), ("f", 3, "h")]
    assert read_call_graph(path).account.merged == 1


def test_stale_nodes_fold_into_the_newest(graph):
    stale, newest = "a.py:3-6:method:run", "a.py:23-27:method:run"
    path = graph(
        ["a.py:1-6:class:Job", stale, "a.py:21-27:class:Job", newest],
        [(stale, "start", 2), (stale, "stop", 4), (newest, "start", 3)],
    )
    assert rows(path, DEFINITIONS) == ["a.py:21-27:class:Job", "a.py:23-27:method:Job.run"]
    assert rows(path, EDGES) == [("Job.run", 25, "start"), ("Job.run", 26, "stop")]


def test_a_stale_class_does_not_capture_what_moved_onto_its_lines(graph):
    first_pass = ["a.py:10-15:class:Small", "a.py:11-15:method:tiny"]
    second_pass = ["a.py:1-30:class:Big", "a.py:12-13:method:huge"]
    third_pass = ["a.py:12-14:decorated_definition:loose", "a.py:20-21:function:free"]
    assert rows(graph(first_pass + second_pass + third_pass), DEFINITIONS) == [
        "a.py:1-30:class:Big",
        "a.py:10-15:class:Small",
        "a.py:11-15:method:Small.tiny",
        "a.py:12-13:method:Big.huge",
        "a.py:12-14:function:loose",
        "a.py:20-21:function:free",
    ]


def test_a_class_that_shrank_is_not_its_own_member(graph):
    path = graph(["a.py:1-20:class:Job", "a.py:3-9:class:Job", "a.py:4-5:class:Meta"])
    assert rows(path, DEFINITIONS) == ["a.py:3-9:class:Job", "a.py:4-5:class:Job.Meta"]


def test_a_property_and_its_setter_keep_their_own_lines(graph):
    getter, setter = "a.py:2-4:decorated_definition:size", "a.py:6-8:decorated_definition:size"
    path = graph(["a.py:1-8:class:Box", getter, setter], [(getter, "log", 3), (setter, "log", 3)])
    assert rows(path, DEFINITIONS) == ["a.py:1-8:class:Box", "a.py:2-8:method:Box.size"]
    assert rows(path, EDGES) == [("Box.size", 4, "log"), ("Box.size", 8, "log")]


def test_edges_that_cannot_be_converted_are_counted_by_reason(graph):
    python, script = "a.py:1-3:function:f", "web/a.js:1-3:function:f"
    path = graph(
        [python, {"id": script, "language": "javascript"}, None],
        [
            (python, "g\ud800", 10**30),
            (python, script, None),
            (script, "g", 1),
            ("../b.py:1-2:function:h", "g", 1),
            ("a.py:2:method:A.f", "g", 1),
            (python, None, 1),
            {"source": python, "target": "os", "type": "imports"},
        ],
    )
    account = read_call_graph(path).account
    assert (account.call_edges, account.other_edges) == (6, 1)
    assert sorted(account.skipped.values()) == [1, 1, 2]
    assert rows(path, EDGES) == [("f", 1, "f"), ("f", 3, "g?")]


def test_an_old_database_is_read_without_a_trace(tmp_path):
    path = Path(shutil.copyfile(DATA / "revisions" / "0001.db", tmp_path / "old.db"))
    before = path.read_bytes()
    assert is_old_index(path)
    assert "count_exceptions" in rows(path, "SELECT caller FROM call_edges")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def database(statement, start=None):
    def make(path):
        if start:
            shutil.copyfile(DATA / "revisions" / start, path)
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(statement)

    return make


def content(data):
    return lambda path: path.write_bytes(data)


@pytest.mark.parametrize(
    ("make", "message", "is_old"),
    [
        (content(BARE.read_bytes()[:9000]), "cut short", True),
        (content(b'{"a":' * 100_000), "not valid JSON", True),
        (content(b'{"project_path": "/a"}'), "not a call graph", True),
        (content(b'{"nodes": [{"id": 1}], "edges": []}'), "no node's id", True),
        (content(b'{"nodes": [], "edges": [], "graph": {"schema_version": 3}}'), "schema 3", True),
        (content(b""), "no format", False),
        (content(pickle.dumps(["a"])), "never loaded", False),
        (database("CREATE TABLE unnamed (key, value)"), "never loaded", False),
        (database("CREATE TABLE orders (id)"), "no format", False),
        (database("VACUUM"), "no format", False),
        (database("", "0002.db"), "no bare-name index", False),
        (database("UPDATE alembic_version SET version_num = '9'", "0001.db"), "newer", False),
        (database("DROP TABLE edges", "0001.db"), "damaged", False),
        (lambda path: None, "no such file", False),
        (os.mkfifo, "not a file", False),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, make, message, is_old):
    make(tmp_path / "old")
    assert is_old_index(tmp_path / "old") == is_old
    with pytest.raises(IndexerError, match=message):
        open_old_index(tmp_path / "old")
