"""A second language is indexed, updated, watched and queried beside Python, by real commands."""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.daemon.conftest import Live
from tests.query.support import replace, write
from tests.sync.support import differences, read_graph

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows allows no colon in a file's name")

NET = "lib/a:b#c.toy"
FILES = {
    NET: """
        class Server
          def Handle
            log#line()
          def on:close
            log#line()
        def log#line
        def helper
    """,
    "main.toy": f"""
        use {NET}
        def main
          serve:forever()
        def serve:forever
          Server::Handle()
          retry:3()
          missing#one()
    """,
    "far/retry.toy": "def retry:3\n  helper()\n",
    "tests/test_app.py": "from app import main\ndef test_main(): main()\n",
}


class Mixed(Live):
    """`Live` brings `lib.py` and `app.py`, in which `main` calls `helper`."""

    def ask(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def calls(self, *arguments):
        return [(call["caller"], call["callee"]) for call in self.ask(*arguments)["calls"]]

    def differences_from_rebuild(self):
        fresh = self.outside / "fresh.db"
        self.run("rebuild", self.root, "--db", fresh)
        return differences(self.graph(), read_graph(fresh))


@contextmanager
def indexed(folder):
    with pytest.MonkeyPatch.context() as patch, closing(Mixed(folder)) as mixed:
        patch.setenv("INDEXER_LANGUAGES", "toy_language")
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("toy")), prepend=os.pathsep)
        patch.syspath_prepend(Path(__file__).with_name("toy"))
        write(mixed.root, FILES)
        mixed.commit()
        mixed.run("rebuild")
        yield mixed


@pytest.fixture
def mixed(tmp_path):
    with indexed(tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    with indexed(tmp_path_factory.mktemp("toy")) as made:
        yield made


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("Server::Handle", "Server::Handle"),
        ("Handle", "Server::Handle"),
        (f"{NET}:Server::Handle", "Server::Handle"),
        (f"{NET}:2-3:method:Server::Handle", "Server::Handle"),
        (f"{NET}:3", "Server::Handle"),
        ("a:b#c.toy:on:close", "Server::on:close"),
        ("Server::on:close", "Server::on:close"),
        ("log#line", "log#line"),
        ("retry:3", "retry:3"),
        ("far/retry.toy:retry:3", "retry:3"),
        ("far.retry.retry:3", "retry:3"),
        (NET, "(file)"),
    ],
)
def test_a_symbol_may_hold_any_separator(unchanged, symbol, name):
    assert unchanged.ask("show", symbol)["symbol"]["qualified_name"] == name


def test_an_unknown_name_suggests_a_symbol_that_works(unchanged):
    message = unchanged.run("show", "Server::Handel", code=3)
    assert "named Server::Handel" in message
    assert f"{NET}:Server::Handle" in message


def test_a_name_keeps_its_python_meaning(unchanged):
    answer = unchanged.ask("callers", "helper")
    assert [call["path"] for call in answer["calls"]] == ["app.py"]
    assert answer["notices"] == [f"helper is also defined in another language: {NET}:helper."]
    assert answer["complete"]
    assert unchanged.calls("callers", f"{NET}:helper") == [("retry:3", "helper")]


def test_callers_callees_and_path(unchanged):
    assert unchanged.calls("callers", "Server::Handle", "--depth", "2") == [
        ("serve:forever", "Server::Handle"),
        ("main", "serve:forever"),
    ]
    assert unchanged.calls("callees", "serve:forever") == [
        ("serve:forever", "Server::Handle"),
        ("serve:forever", "retry:3"),
    ]
    unresolved = unchanged.calls("callers", "missing#one", "--unresolved")
    assert unresolved == [("serve:forever", "missing#one")]
    hops = unchanged.ask("path", "main.toy:main", "log#line")["hops"]
    assert [hop["callee"] for hop in hops] == ["serve:forever", "Server::Handle", "log#line"]


@pytest.mark.parametrize(
    ("arguments", "source"),
    [
        (["main.toy:5"], "  def Handle\n    log#line()"),
        ([f"{NET}:3:4"], "def log#line"),
        (["--call", "Server::Handle()", "--in", "serve:forever"], "  def Handle\n    log#line()"),
        (["--call", "log#line()", "--in", "Server::Handle"], "def log#line"),
    ],
)
def test_definition(unchanged, arguments, source):
    answer = unchanged.ask("definition", *arguments)
    assert ([one["source"] for one in answer["definitions"]], answer["guess"]) == ([source], False)


def test_search_and_entry_points_mix_languages(unchanged):
    matches = unchanged.ask("search", "helper")["matches"]
    assert {match["symbol"]["path"] for match in matches} == {"lib.py", NET}
    listed = unchanged.ask("entry-points", "--language", "python,toy")["entry_points"]
    assert {one["symbol"]["qualified_name"]: one["category"] for one in listed} == {
        "main": "script",
        "Server::on:close": "unused",
        "test_main": "test",
    }


def test_impact(unchanged):
    answer = unchanged.ask("impact", "log#line")
    assert answer["affected_files"] == [NET, "main.toy"]
    assert [one["qualified_name"] for one in answer["indirect_callers"]] == [
        "serve:forever",
        "main",
    ]


def test_stats_status_and_sql(unchanged):
    stats = unchanged.ask("stats", "--language", "python,toy")
    assert (stats["files"], stats["resolved"], stats["unresolved"]) == (6, 8, 1)
    status = unchanged.report()
    assert (status["files"], status["problems"]) == ({"indexed": 6}, [])
    rows = unchanged.ask("sql", "SELECT language, count(*) FROM files GROUP BY 1 ORDER BY 1")
    assert rows["rows"] == [["python", 3], ["toy", 3]]


def test_the_impact_of_a_diff_covers_both_languages(mixed):
    replace(mixed.root, NET, "  def Handle\n    log#line()\n", "")
    replace(mixed.root, NET, "def log#line\n", "// A comment.\ndef log#line\n  helper()\n")
    replace(mixed.root, "lib.py", "...", "return 1")
    (mixed.root / "far/retry.toy").unlink()
    answer = mixed.ask("impact", "--diff")
    assert {(one["path"], one["qualified_name"]) for one in answer["changed"]} == {
        ("lib.py", "helper"),
        (NET, "log#line"),
    }
    assert answer["removed"] == ["far/retry.toy:retry:3", f"{NET}:Server::Handle"]
    assert [call["callee"] for call in answer["broken_calls"]] == ["Handle", "retry:3"]
    assert answer["affected_tests"] == ["tests/test_app.py::test_main"]


def test_an_update_resolves_only_what_an_edit_affects_and_equals_a_rebuild(mixed):
    def resolved():
        update = mixed.ask("update")
        assert not mixed.differences_from_rebuild()
        return set(update["resolved"])

    replace(mixed.root, NET, "class Server", "// Every line moves.\nclass Server")
    assert resolved() == {NET}
    replace(mixed.root, NET, "def Handle", "def Serve")
    assert resolved() == {NET, "main.toy"}
    mixed.write("new.toy", "def missing#one\n")
    mixed.write_caller("more.py", "more")
    assert resolved() == {"new.toy", "main.toy", "more.py"}
    (mixed.root / "far/retry.toy").unlink()
    assert resolved() == {"main.toy"}
    mixed.write("twice.toy", "def again\ndef again\n")
    assert resolved() == {"twice.toy"}
    mixed.write("twice.toy", "def once\n")
    assert resolved() == {"twice.toy"}


def test_two_workers_build_the_same_index(mixed):
    # The command would start workers only for much source, and only with several cores.
    script = (
        "import sys; from pathlib import Path; from indexer.sync import Engine\n"
        "engine = Engine(*map(Path, sys.argv[1:]), workers=2); engine.rebuild(); engine.close()"
    )
    database = mixed.outside / "two.db"
    subprocess.run([sys.executable, "-c", script, mixed.root, database], check=True)
    assert not differences(read_graph(database), mixed.graph())


def test_the_daemon_follows_both_languages(mixed):
    mixed.watch()
    mixed.write("deep/new.toy", "def fresh#one\n  helper()\n")
    mixed.expect("app.py:main", "far/retry.toy:retry:3", "deep/new.toy:fresh#one")
    mixed.write_caller("more.py", "more")
    (mixed.root / "far/retry.toy").unlink()
    mixed.expect("app.py:main", "more.py:more", "deep/new.toy:fresh#one")
    assert not mixed.differences_from_rebuild()
