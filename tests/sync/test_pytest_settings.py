"""pytest's settings say what is a test, and follow edits of files that are not indexed."""

import pytest

TESTS = "SELECT path FROM files WHERE is_test AND path != 'conftest.py'"
CALLS = "SELECT callee FROM call_edges WHERE caller = 'should_fly' AND syntax = 'call'"
INI = "python_files = check_*.py\npython_functions =\n  # Prose\n  should_*\ntestpaths = spec\n"
TOML = 'python_files = ["check_*.py"]\npython_functions = ["should"]\ntestpaths = ["./spec/"]\n'
SETTINGS = {
    "pytest.toml": f"[pytest]\n{TOML}",
    ".pytest.ini": f"[pytest]\n{INI}",
    "pyproject.toml": f"[tool.pytest.ini_options]\n{TOML}",
    "native/pyproject.toml": f"[tool.pytest]\n{TOML}",
    "tox.ini": f"[tox]\nskip = 100%\n[pytest]\n{INI}",
    "setup.cfg": f"[tool:pytest]\n{INI}",
}


@pytest.fixture
def kite(workspace):
    workspace.write("check_wind.py", "class Kite:\n    def fly(self): ...\n")
    fixture = "@pytest.fixture\ndef kite(): return Kite()\n"
    workspace.write("conftest.py", f"import pytest\nfrom check_wind import Kite\n{fixture}")
    workspace.write("spec/check_kite.py", "def should_fly(kite): kite.fly()\n")
    return workspace


@pytest.mark.parametrize("name", SETTINGS)
def test_each_file_of_settings(kite, name):
    kite.write(name.rpartition("/")[2], SETTINGS[name])
    kite.update()
    assert kite.rows(TESTS) == [("spec/check_kite.py",)]
    assert kite.rows(f"{CALLS} AND evidence = 'fixture'") == [("Kite.fly",)]


def test_edits_are_followed_and_other_settings_resolve_nothing(kite):
    kite.update()
    kite.write("tox.ini", SETTINGS["tox.ini"])
    kite.checked_update()
    assert kite.rows(TESTS) == [("spec/check_kite.py",)]

    kite.write("tox.ini", f"{SETTINGS['tox.ini']}addopts = -q\n")
    assert kite.update().resolved == []

    for text in ("", "[pytest]\npython_files = *.py\n"):  # This file comes first, even if empty.
        kite.write("pytest.ini", text)
        kite.checked_update()
        assert kite.rows(TESTS) == []

    kite.write("pytest.ini", "[pytest]\npython_files = 'unclosed\n")
    kite.checked_update()
    assert kite.rows(TESTS) == [("spec/check_kite.py",)]
