"""Selections, held against what the real runners collect and run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from indexer import Index, IndexerError
from indexer.cli import cli

PROBE = """def {0}():
    with open("ran.txt", "a") as log:
        print("{0}", os.environ["PYTEST_CURRENT_TEST"].split()[0], file=log)
"""
# It stands for an installed plugin, and so lies outside the workspace.
PLUGIN = """
import pytest
@pytest.fixture
def client(app): ...
@pytest.fixture(autouse=True)
def configured(plugin_settings): ...
"""
CASES = {
    "calc.py": "def add(): ...\ndef shown():\n    '>>> add()'\n",
    "my tests/__init__.py": "",
    "my tests/tests.py": """
import unittest, calc
class Case(unittest.TestCase):
    def test_add(self): calc.add()
    def test_spared(self): self.fail()
""",
    "test_docs.py": """
import doctest, calc
def load_tests(loader, tests, pattern): return doctest.DocTestSuite(calc)
""",
    "test_off.py": "import calc\n__test__ = False\ndef test_off(): calc.add()\n",
    "test_plain.py": "import calc\ndef test_plain(): calc.add()\n",
}


def sample(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    _, *parts = re.split(r"^--- (.+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def indexed(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    index = Index(root)
    index.rebuild()
    return index


def run(root, *arguments):
    extra = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(root.parent)}
    command = [sys.executable, "-m", *arguments]
    done = subprocess.run(command, cwd=root, env=os.environ | extra, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def collected(root, *arguments):
    lines = run(root, "pytest", "--collect-only", "-q", *arguments).partition("\n\n")[0]
    return set(lines.splitlines())


def test_pytest_collects_of_a_selection_what_it_would_by_itself(tmp_path):
    index = indexed(tmp_path, sample("collected.txt"))
    answer = index.impact("add", limit=None)
    spared = {"spec/with space/check_names.py::should_be_spared"}
    assert collected(tmp_path, *answer.selection) == collected(tmp_path) - spared
    assert {one for one in answer.selection if "::" not in one} == {
        *("lib/probe", "lib/shown.py", "spec/guide.rst", "spec/maybe", "spec/extras"),
        *(f"spec/test_{name}.py" for name in ("made_classes", "helped", "read", "partial")),
        *(f"spec/test_{name}.py" for name in ("conditional", "decorated", "deleted", "skipped")),
        *(
            f"spec/test_{name}.py"
            for name in ("function_flags", "loop", "made", "metaclass", "off")
        ),
    }
    assert any("all in lib/probe, spec/extras" in notice for notice in answer.notices)
    assert any("spec/tests.py::Unmatched::test_it" in notice for notice in answer.notices)


def test_a_test_starts_from_every_fixture_that_runs_for_it(tmp_path):
    files = sample("fixtures.txt")
    probes = sorted(set(re.findall(r"probes\.(\w+)", "".join(files.values()))))
    files["probes.py"] = "import os\n" + "".join(map(PROBE.format, probes))
    (tmp_path / "outside_plugin.py").write_text(PLUGIN)
    index = indexed(root := tmp_path / "workspace", files)
    run(root, "pytest")
    ran = set(re.findall(r"(\w+) ([^\[\n]+)", (root / "ran.txt").read_text()))
    index = Index(root, auto_update=False)
    selected = {(p, test) for p in probes for test in index.impact(f"probes.{p}").affected_tests}
    assert selected == ran


def test_unittest_takes_the_labels(tmp_path):
    index = indexed(tmp_path, CASES)
    result = CliRunner().invoke(
        cli, ["impact", "add", "--runner", "unittest", "-0", "-C", tmp_path]
    )
    assert result.stdout == "my tests.tests.Case.test_add\0test_docs\0"
    assert "test_plain.py::test_plain" in result.stderr
    assert "Ran 2 tests" in run(tmp_path, "unittest", *result.stdout.split("\0")[:-1])
    assert index.impact("add").selection == ("test_plain.py::test_plain",)
    with pytest.raises(IndexerError, match="runner must be one of"):
        index.impact("add", runner="nose")


def test_labels_for_django_start_beside_manage_py(tmp_path):
    tests = "from django import test\nclass Case(test.TestCase):\n    def test_it(self): ...\n"
    index = indexed(tmp_path, {"site/manage.py": "", "site/shop/tests.py": tests})
    assert index.impact("test_it", runner="django").selection == ("shop.tests.Case.test_it",)
    assert index.impact("test_it").selection == ("site/shop/tests.py::Case::test_it",)
