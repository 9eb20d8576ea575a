"""Selection by coverage data, which real runs of pytest and coverage.py record."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner
from coverage import CoverageData

from indexer import Index, QueryError
from indexer.cli import cli
from tests.query.support import commit, replace, write

FILES = {
    ".gitignore": ".coverage*\n__pycache__\n",
    "pytest.ini": "[pytest]\npythonpath = src\n",
    "src/post/__init__.py": "",
    "src/post/rates.py": """
        import functools
        import threading

        SURCHARGE = 3
        _zones = {}

        def price(kind):
            if kind == "air":
                return by_air()
            if kind == "sea":
                return by_sea()
            if kind == "table":
                return table()
            if kind == "zone":
                return zone("north")
            if kind == "hidden":
                return price.__globals__["by_" + "stealth"]()
            return 0

        def by_air():
            return 5 + SURCHARGE

        def by_sea():
            return Ship().fee()

        def by_stealth():
            return 1

        def never():
            return 9

        def brief(): return 2

        @functools.cache
        def table():
            return load_table()

        def load_table():
            return 7

        def zone(name):
            if name not in _zones:
                _zones[name] = load_zone()
            return _zones[name]

        def load_zone():
            return 4

        def connect():
            return 1

        def in_background():
            worker = threading.Thread(target=price, args=("",))
            worker.start()
            worker.join()

        class Vehicle:
            def fee(self):
                return 2

        class Ship(Vehicle):
            pass
    """,
    "tests/test_rates.py": """
        import pytest
        from post import rates

        @pytest.fixture(scope="session")
        def server():
            return rates.connect()

        def test_air():
            assert rates.price("air")

        def test_sea():
            assert rates.price("sea")

        def test_hidden():
            assert rates.price("hidden")

        def test_table_first():
            assert rates.price("table")

        def test_table_again():
            assert rates.table()

        def test_zone_first():
            assert rates.price("zone")

        def test_zone_again():
            assert rates.price("zone")

        def test_server_first(server):
            assert server

        def test_server_again(server):
            assert rates.brief()
    """,
    "tests/test_doubtful.py": """
        import pytest
        from post import rates

        @pytest.mark.skip
        def test_skipped():
            assert rates.price("air")

        @pytest.mark.parametrize("kind", ["", "deselected"])
        def test_partly(kind):
            assert not rates.price(kind)

        def test_thread():
            rates.in_background()
    """,
}
DOUBTFUL = {"skipped", "partly", "thread"}
RATES = "src/post/rates.py"


def python(root, arguments):
    own = {k: v for k, v in os.environ.items() if not k.startswith(("COV", "PYTEST"))}
    own |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COVERAGE_CORE": "ctrace"}
    command = [sys.executable, "-m", *arguments.split(), "-k", "not deselected"]
    subprocess.run(command, cwd=root, env=own, check=True, capture_output=True)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Only the product is measured, and with branches."""
    root = write(tmp_path_factory.mktemp("recorded"), FILES)
    python(root, "pytest -p pytest_cov --cov=src --cov-branch --cov-context=test --cov-report=")
    Index(root).coverage()
    return root


@pytest.fixture
def index(recorded, tmp_path):
    """Another checkout, with the data and the index."""
    return Index(shutil.copytree(recorded, tmp_path / "copy"))


def names(tests):
    return {test.rpartition("::test_")[2] for test in tests}


def chosen(index, symbol):
    return names(index.impact(symbol).affected_tests)


def rewrite(index, sql):
    with closing(sqlite3.connect(index.root / ".coverage")) as connection, connection:
        connection.execute(sql)


@pytest.mark.parametrize(
    ("symbol", "observed", "inferred"),
    [
        ("by_air", {"air"}, DOUBTFUL),
        ("SURCHARGE", set(), {"air"} | DOUBTFUL),
        ("never", set(), set()),
        ("brief", {"server_again"}, set()),
        ("connect", {"server_first"}, {"server_again"}),
        ("load_zone", {"zone_first"}, {"zone_again"} | DOUBTFUL),
    ],
)
def test_what_ran_is_selected_with_what_the_record_cannot_vouch_for(
    recorded, symbol, observed, inferred
):
    answer = Index(recorded).impact(symbol)
    assert names(answer.observed_tests) == observed
    assert names(answer.affected_tests) - {"hidden"} == observed | inferred


def test_a_cached_result_counts_for_all_its_users(recorded):
    assert {"table_first", "table_again"} <= chosen(Index(recorded), "load_table")


def test_an_observed_test_needs_no_way_in_the_graph(recorded):
    assert names(Index(recorded).impact("by_stealth").observed_tests) == {"hidden"}


@pytest.mark.parametrize(
    ("path", "old", "new", "added"),
    [
        (RATES, "def by_air", "# Moves every line.\n\n\ndef by_air", set()),
        (RATES, "import threading", "import os\nimport threading", set()),
        (RATES, "SURCHARGE = 3", "SURCHARGE = 4", set()),
        (RATES, "Ship().fee()", "by_air()", {"sea"}),
        (RATES, "    pass", "    def fee(self):\n        return by_air()", {"sea"}),
        ("tests/test_rates.py", 'price("sea")', 'price("air")', {"sea"}),
        (
            "tests/test_rates.py",
            "def test_air",
            "def test_a(): rates.by_air()\ndef test_air",
            {"a"},
        ),
    ],
)
def test_an_edit_since_the_record_adds_the_tests_that_come_to_it(index, path, old, new, added):
    replace(index.root, path, old, new)
    assert chosen(index, "by_air") == {"air"} | DOUBTFUL | added


def test_a_new_setting_may_change_what_any_importer_runs(index):
    replace(index.root, RATES, "SURCHARGE = 3", "SURCHARGE = 3\nDEBUG = True")
    assert "sea" in chosen(index, "by_air")


def test_a_new_header_matters_to_tests_that_never_got_into_the_body(index):
    commit(index.root)
    replace(index.root, RATES, "def by_air():", "def by_air(*, express=False):")
    assert "sea" in names(index.diff_impact().affected_tests)
    os.utime(index.root / ".coverage")  # As if it were recorded after the edit.
    index.coverage()
    assert "sea" in names(index.diff_impact().affected_tests)


def test_the_record_outlives_a_rebuild_until_it_is_forgotten(index):
    replace(index.root, RATES, "return 9", "return 10")
    index.rebuild()
    record = index.status().coverage  # Two more tests ran no measured line of their own.
    assert (record.tests, record.unrecorded_tests, record.changed_since) == (10, 4, 1)
    assert "sea" not in chosen(index, "by_air")
    assert (index.forget_coverage(), index.forget_coverage()) == (True, False)
    assert index.status().coverage is None
    assert "sea" in chosen(index, "by_air")


@pytest.mark.parametrize(
    "folder", ["src/", "C:\\work\\src\\", "/app/", "/venv/lib/python3.13/site-packages/"]
)
def test_paths_of_other_places_are_matched(index, folder):
    rewrite(index, f"UPDATE file SET path = '{folder}' || substr(path, instr(path, 'post/'))")
    before = (index.root / ".coverage").read_bytes()
    index.coverage()
    assert chosen(index, "by_air") == {"air"} | DOUBTFUL
    assert (index.root / ".coverage").read_bytes() == before


def test_dynamic_contexts_name_the_tests_too(index):
    write(index.root, {".coveragerc": "[run]\ndynamic_context = test_function\nsource = .\n"})
    python(index.root, "coverage run -m pytest")
    index.coverage()
    assert chosen(index, "by_air") == {"air"} | DOUBTFUL
    assert chosen(index, "connect") == {"server_first", "server_again"}


def without_contexts(index):
    rewrite(
        index, "DELETE FROM arc WHERE context_id IN (SELECT id FROM context WHERE context > '')"
    )


def truncated(index):
    os.truncate(index.root / ".coverage", 5000)


def a_report(index):
    (index.root / ".coverage").write_text("<coverage/>")


def uncombined(index):
    (index.root / ".coverage").rename(index.root / ".coverage.host.12.Xabc")


def of_another_package(index):
    rewrite(index, "UPDATE file SET path = '/venv/site-packages/other/' || id || '/post/rates.py'")


def edited_in_place(index):
    replace(index.root, RATES, "return 9", "return 8")


def downloaded_after_an_edit(index):
    replace(index.root, RATES, "def price", "\n\n\ndef price")
    os.utime(index.root / ".coverage")


def each_line_once(index):
    tests = "".join(f"def test_{number}():\n    pass\n" for number in range(20))
    write(index.root, {"tests/test_many.py": tests})
    data = CoverageData(index.root / ".coverage")
    for number in range(20):
        data.set_context(f"tests/test_many.py::test_{number}|run")
        data.add_lines({"tests/test_many.py": [2 * number + 2]})


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (without_contexts, "has no contexts.*--cov-context=test"),
        (truncated, "is damaged"),
        (a_report, "not a report"),
        (uncombined, "coverage combine"),
        (of_another_package, "no run of any file"),
        (edited_in_place, "older than the source: src/post/rates.py"),
        (downloaded_after_an_edit, "do not fit src/post/rates.py"),
        (each_line_once, "COVERAGE_CORE=ctrace"),
    ],
)
def test_bad_data_is_refused_and_the_earlier_record_stays(index, spoil, advice):
    spoil(index)
    with pytest.raises(QueryError, match=advice):
        index.coverage()
    assert names(index.impact("by_air").observed_tests) == {"air"}


def test_the_commands_show_the_record(index, monkeypatch):
    monkeypatch.chdir(index.root)

    def run(*arguments):
        return CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout

    assert "10 tests ran" in run("coverage")
    assert "4 tests not recorded in full" in run("status")
    rows = [line.split() for line in run("impact", "by_air").splitlines()]
    assert ["tests/test_rates.py::test_air", "observed"] in rows
    assert ["tests/test_doubtful.py::test_skipped", "inferred"] in rows
    assert json.loads(run("coverage", "--forget", "--json")) == {"forgotten": True}


LAZY = {
    ".gitignore": ".coverage*\n__pycache__\n",
    "lib.py": """
        TABLE = {}

        def load():
            TABLE.update(a=entry())

        def entry():
            return 1

        def lookup(key):
            if not TABLE:
                load()
            return TABLE[key]

        class Codes:
            known = []

            def fill(self):
                self.known.append(1)

            def first(self):
                if not self.known:
                    self.fill()
                return self.known[0]

        def fresh():
            TABLE = {}
            TABLE["a"] = 1
            try:
                Codes.mode = "on"
            finally:
                Codes.mode = "off"

        def rows():
            yield 1

        def maybe(wanted):
            if wanted:
                fresh()
    """,
    "test_lib.py": """
        import inspect
        from lib import Codes, lookup, maybe, rows

        def test_first():
            assert lookup("a") == Codes().first()
            maybe(True)

        def test_again():
            assert lookup("a") == Codes().first()
            maybe(False)

        def test_unstarted():
            assert inspect.isgenerator(rows())
    """,
}


@pytest.fixture(scope="module")
def lazy(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("lazy"), LAZY)
    python(root, "pytest -p pytest_cov --cov=. --cov-context=test --cov-report=")
    Index(root).coverage()
    return root


def test_what_fills_lasting_state_counts_for_all_that_may_call_it(lazy):
    for symbol in "load", "entry", "Codes.fill":
        assert chosen(Index(lazy), symbol) == {"first", "again"}
    assert chosen(Index(lazy), "fresh") == {"first"}


def test_a_yield_matters_to_tests_that_never_start_the_generator(lazy, tmp_path):
    index = Index(shutil.copytree(lazy, tmp_path / "copy"))
    commit(index.root)
    replace(index.root, "lib.py", "yield 1", "return [1]")
    assert names(index.diff_impact().affected_tests) == {"unstarted"}
    os.utime(index.root / ".coverage")  # As if it were recorded after the edit.
    index.coverage()
    assert names(index.diff_impact().affected_tests) == {"unstarted"}
