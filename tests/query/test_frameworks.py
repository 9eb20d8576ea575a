"""What a framework tells the queries, and what it costs them."""

import subprocess
import sys

import pytest

from indexer.languages import conventions
from indexer.languages.conventions import Role
from indexer.languages.python.resolve import frameworks
from indexer.languages.python.resolve.frameworks.interface import Framework
from tests.query.support import indexed, write


class Jobs(Framework):
    packages = ("jobs",)

    def role(self, index, chunk):
        return Role("framework", "a job") if chunk.name.lower().startswith("job") else None

    def tests(self, index):
        defined = (one for module in index.modules("") for one in index.children(module))
        checks = (one for one in defined if one.name.startswith("check"))
        return [conventions.Test(f"{one.path} {one.name}", one.path, (one,)) for one in checks]


@pytest.fixture
def jobs(monkeypatch):
    monkeypatch.setitem(frameworks.known(), "jobs", Jobs())


def test_a_framework_is_consulted_only_where_it_is_used(tmp_path, jobs):
    def answers():
        listed = index.entry_points().entry_points
        roles = {one.symbol.qualified_name: one.category for one in listed}
        return roles, index.impact("work").affected_tests

    source = "def work(): ...\ndef job(): work()\nclass Job: ...\ndef check(): work()\n"
    index = indexed(tmp_path, {"app.py": source})
    assert answers() == (dict.fromkeys(("job", "Job", "check", "work"), "unused"), ())
    write(tmp_path, {"other.py": "import jobs"})
    assert answers() == (
        {"job": "framework", "Job": "framework", "check": "test"},
        ("app.py check",),
    )


def test_following_calls_through_tests_does_not_import_the_resolver(tmp_path):
    test = """
        import pytest
        from app import work

        @pytest.mark.slow
        def test_work(): work()
    """
    indexed(tmp_path, {"app.py": "def work(): ...", "test_app.py": test})
    script = (
        "import sys; from indexer import Index; index = Index(sys.argv[1], auto_update=False)\n"
        "print(index.callers('work', depth=3).total, index.callees('test_work').total)\n"
        "print('indexer.languages.python.resolve.infer' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert done.stdout.split() == ["1", "1", "False"], done.stderr


def test_a_test_id_names_a_definition_where_there_are_no_tests(tmp_path):
    index = indexed(tmp_path, {"app.py": "class Cart:\n    def total(self): ..."})
    assert index.show("app.py::Cart::total[a:b]").symbol.qualified_name == "Cart.total"
