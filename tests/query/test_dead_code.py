"""Dead code by reachability, and what makes it fit for CI."""

import json
from textwrap import dedent

import pytest
from click.testing import CliRunner

from indexer import IndexerError, Project
from indexer.cli import cli
from tests.query.support import indexed, replace, write

PROGRAM = {
    "main.py": """
        import fire, importlib, re
        from third import Model, register
        import table, rates

        def is_even(n): return is_odd(n)
        def is_odd(n): return is_even(n)

        LIMIT, UNPACKED = 1, 2
        PATTERN = re.compile("x")
        HANDLERS = {"a": lambda: in_table()}
        STARTED = print("effect")
        KEPT = 1  # indexer: keep
        urlpatterns = []

        def in_table(): ...
        def made_on_import(): ...
        def old_report(kind: "Shape" = made_on_import()):
            return PATTERN, Report().total(), "only_dead_code_names_it"
        def only_dead_code_names_it(): ...

        class Shape: ...
        class Report:
            def __repr__(self): return self.total()
            def total(self): ...

        class Row(Model): ...
        class Plugin:
            def __init_subclass__(cls): ...
        class Found(Plugin): ...

        @register
        class Adapter:
            def pack(self): ...
            def _spare(self): ...

        class Backend:
            def authenticate(self): return behind_a_doubt()
        def behind_a_doubt(): ...

        class Tool:
            def offered(self): ...
            def get_size_display(self): ...

        @staticmethod
        def kept():  # indexer: keep
            behind_a_marker()
        def behind_a_marker(): ...
        def marker_in_body():
            pass  # indexer: keep

        def deployed(event): ...

        fire.Fire(Tool())
        register("main.Backend", rates.TAX)
        register(table)
        """,
    "table.py": "ROWS = 1\ndef column(): ...",
    "rates.py": "TAX = 1\nOLD_TAX = 2\nif TAX:\n    OLD_TAX = 3",
    "settings.py": "DEBUG = True\ndef setting(): ...",
    "shared.py": "def test_imported(): ...\ndef shown(): ...",
    "test_all.py": "from shared import test_imported",
    "guide.rst": ">>> shown()",
    "stub.pyi": "def declared(): ...",
    "deploy/app.yaml": "handler: main.deployed",
}


def dead(index, **options):
    answer = index.entry_points(category="unused", limit=None, **options)
    return {one.symbol.qualified_name: one.used_by for one in answer.entry_points} | {
        one.variable.qualified_name: one.used_by for one in answer.constants
    }


def run(root, *arguments):
    return CliRunner().invoke(cli, ["entry-points", "-C", str(root), *map(str, arguments)])


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("program"), PROGRAM)


def test_what_no_way_in_leads_to_is_dead(program):
    report = ("main.py:old_report",)
    assert dead(program) == {
        "is_even": ("main.py:is_odd",),
        "is_odd": ("main.py:is_even",),
        "HANDLERS": (),
        "in_table": ("main.py:HANDLERS",),
        "old_report": (),
        "only_dead_code_names_it": (),
        "PATTERN": report,
        "Shape": report,
        "Report": report,
        "Adapter._spare": (),
        "marker_in_body": (),
        "OLD_TAX": (),
        "setting": (),
    }


@pytest.mark.parametrize("holder", ["test_all.py", "conftest.py"])
def test_tests_and_hooks_that_only_imports_and_subclasses_lead_to_are_alive(tmp_path, holder):
    files = {
        "main.py": "",
        "checks.py": """
            def test_starred(): ...
            def renamed(): ...
            def test_forgotten(): ...
            def setup_module(): ...
            class Mixin:
                def test_inherited(self): ...
            """,
        "some.py": "from checks import test_starred, renamed as check, Mixin",
        "cases.py": "import some\nclass TestCases(some.Mixin): ...",
        "test_all.py": "from some import *\nfrom cases import *",
        "test_alias.py": "from some import check as test_it",
    }
    files[holder] = files.get(holder, "") + "\nfrom checks import setup_module"
    assert dead(indexed(tmp_path, files)) == {"test_forgotten": ()}


def test_less_sure_calls_still_keep_code_alive(program):
    assert dead(program, min_confidence="certain") == dead(program)


def test_every_listed_symbol_can_be_shown(program):
    for one in program.entry_points(category="unused").entry_points:
        assert program.show(one.symbol.chunk_id).symbol == one.symbol


def test_what_was_seen_to_run_is_a_root(program, monkeypatch):
    ((seen,),) = program.sql("SELECT id FROM chunks WHERE name = 'old_report'").rows
    monkeypatch.setattr("indexer.query.roles.seen_to_run", lambda _: {seen})
    assert dead(program).keys().isdisjoint({"old_report", "PATTERN", "Shape", "Report"})


def test_only_a_library_has_an_api(tmp_path):
    package = {
        "kit/__init__.py": """
            __all__ = ["start", "SIZE"]
            SIZE = 1
            def start(): ...
            def old(): ...
            """,
        "kit/more.py": "def documented(): ...",
        "docs/api.md": "Call `documented`.",
        "pyproject.toml": "[project]\nname = 'kit'\n",
    }
    index = indexed(tmp_path, package)
    assert (set(dead(index)), index.entry_points().projects[0].kind) == ({"old"}, "library")
    replace(
        tmp_path, "pyproject.toml", "'kit'", "'kit'\n[tool.indexer]\nproject-kind='application'"
    )
    assert set(dead(index)) == {"start", "SIZE", "old", "documented"}
    assert "Taken for an application" in run(tmp_path, "--unused").stdout
    replace(tmp_path, "pyproject.toml", "application", "app")
    with pytest.raises(IndexerError, match='must be "application" or "library"'):
        dead(index)


def test_each_project_has_its_own_kind(tmp_path):
    files = {
        "lib/pyproject.toml": "[project]\nname = 'kit'",
        "lib/kit/__init__.py": "def offered(): ...",
        "tool/pyproject.toml": "[project.scripts]\ntool = 'tool:main'",
        "tool/tool/__init__.py": "def main(): ...\ndef spare(): ...",
    }
    index = indexed(tmp_path, files)
    assert set(dead(index)) == {"spare"}
    assert index.entry_points().projects[0] == Project(
        "lib", "library", "it is packaged, and declares no command"
    )


def test_only_new_findings_fail_a_check(tmp_path):
    indexed(tmp_path, {"app.py": "def b(): ...\nclass A:\n    def m(self): ...\nOLD = 1"})
    file = tmp_path / "dead.json"
    assert run(tmp_path, "--unused", "--check", "--offset", 9).exit_code == 5
    assert "Write one with" in run(tmp_path, "--baseline", file).stderr
    assert run(tmp_path, "--write-baseline", file).exit_code == 0
    assert file.read_text() == dedent("""\
        {
          "version": 1,
          "unused": [
            "app.py:A",
            "app.py:OLD",
            "app.py:b"
          ]
        }
        """)
    write(tmp_path, {"app.py": "OLD = 1\nclass A:\n    def m(self): ...\nA()"})
    passed = run(tmp_path, "--check", "--baseline", file)
    assert passed.exit_code == 0 and "would not be listed now: app.py:b." in passed.stdout
    replace(tmp_path, "app.py", "OLD", "NEW = 2\nOLD")
    failed = run(tmp_path, "--check", "--baseline", file, "--json")
    answer = json.loads(failed.stdout)
    assert (failed.exit_code, answer["total_constants"], answer["in_baseline"]) == (5, 1, 2)
    source = tmp_path / "app.py"
    for flag in "--baseline", "--write-baseline":
        refused = run(tmp_path, flag, source)
        assert refused.exit_code == 1 and "is no baseline file" in refused.stderr
    assert source.read_text().startswith("NEW")


def test_formats_start_at_the_repository_and_escape_names(tmp_path):
    (tmp_path / ".git").mkdir()
    root = tmp_path / "service"
    indexed(root, {"a, [b]{0}%.py": "def f(): g()\ndef g(): ..."})
    _, second = run(root, "--format", "github", "--limit", 1).stdout.splitlines()
    assert second.startswith(
        "::warning file=service/a%2C [b]{0}%25.py,line=2,title=Unused function::"
        "The function g is unused: only dead code uses it: a, [b]{0}%25.py:f."
    )
    _, result = json.loads(run(root, "--format", "sarif").stdout)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "service/a%2C%20%5Bb%5D%7B0%7D%25.py"
    assert result["message"]["text"].endswith(r"a, \[b\]{{0}}%.py:f.")


@pytest.mark.parametrize(
    "flags", ["--check --category test", "--format sarif --json", "--write-baseline a --check"]
)
def test_flags_that_exclude_each_other(tmp_path, flags):
    result = run(tmp_path, *flags.split())
    assert result.exit_code == 2 and "Give either" in result.stderr


def test_a_class_that_only_inherits_its_tests_is_alive(tmp_path):
    source = """
        class Mixin:
            def test_it(self): ...
        class TestInherited(Mixin):
            backend = "x"
        class NotCollected(Mixin):
            backend = "y"
        """
    assert set(dead(indexed(tmp_path, {"test_a.py": source}))) == {"NotCollected"}


def test_a_baseline_file_or_a_report_uses_nothing(tmp_path):
    index = indexed(tmp_path, {"app.py": "class A:\n    def old(self): ...\nA()"})
    file = tmp_path / "dead.json"
    (tmp_path / "report.json").write_text(run(tmp_path, "--unused", "--json").stdout)
    (tmp_path / "sarif.json").write_text(run(tmp_path, "--format", "sarif").stdout)
    for _ in range(2):
        run(tmp_path, "--write-baseline", file)
        assert set(dead(index)) == {"A.old"}
        assert run(tmp_path, "--check", "--baseline", file).exit_code == 0


def test_methods_that_introspection_may_find_are_uncertain(tmp_path):
    source = """
        import inspect

        class Base:
            def run(self): return inspect.getmembers(self, inspect.ismethod)
        class Heir(Base):
            def by_getmembers(self): ...
        class Rules:
            def by_vars(self): ...
        class Own:
            def run(self): return [getattr(self, name)() for name in dir(self)]
            def by_dir(self): ...
        class Plain:
            def run(self): return vars(self), self.__dict__
            def check_by_prefix(self): ...
            def spare(self): ...
        def checks(thing): return [name for name in dir(thing) if name.startswith("check_")]
        def old(): return dir(Plain)

        print(Heir().run(), Rules(), vars(Rules).items(), Own().run(), checks(Plain().run()))
        """
    index = indexed(tmp_path, {"app.py": source})
    assert set(dead(index)) == {"Plain.spare", "old"}
    doubted = index.entry_points(category="uncertain").entry_points
    names = {one.symbol.qualified_name.rpartition(".")[2] for one in doubted}
    assert names == {"by_getmembers", "by_vars", "by_dir", "check_by_prefix"}
