"""Which environment is read, and that a change to it is an edit like any other."""

import os
import shutil
from contextlib import closing

import pytest
from click.testing import CliRunner

from indexer import Index, IndexerError
from indexer.cli.indexing import status
from indexer.sync import Engine, pending
from tests.sync.support import rebuilt_graph

KIT = "def build[T](kind: type[T]) -> T: ..."
FILES = {
    "pets.py": "class Cat:\n    def run(self): ...\nclass Dog:\n    def run(self): ...",
    "main.py": "import kit, pets\nkit.build(pets.Dog).run()",
    "other.py": "import json, absent.part",
}
DOG = {"pets.py:Dog.run"}


@pytest.mark.parametrize(
    ("folder", "site"),
    [
        (".venv", "Lib/site-packages"),
        ("py312", "lib/python3.12/site-packages"),
        ("backend/venv", "lib64/pypy3.11/site-packages"),
    ],
)
def test_an_environment_in_the_workspace_is_found(workspace, install, folder, site):
    install({"kit.py": KIT}, workspace.root / folder, site)
    workspace.index({**FILES, "backend/setup.py": ""})
    assert workspace.callees("main.py") == DOG
    state = Index(workspace.root).status()
    assert os.path.samefile(state.environment, workspace.root / folder)
    assert state.not_installed == ("absent",)


def test_the_active_one_is_remembered_until_a_rebuild(workspace, install, tmp_path, monkeypatch):
    install({"kit.py": KIT}, tmp_path / "conda")
    (tmp_path / "conda/pyvenv.cfg").rename(tmp_path / "conda/conda-meta")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    workspace.index(FILES)
    monkeypatch.delenv("CONDA_PREFIX")
    workspace.restart()
    workspace.index({"main.py": FILES["main.py"] + "\n"})
    assert workspace.callees("main.py") == DOG
    workspace.engine.rebuild()
    assert workspace.callees("main.py") == set()


def test_the_setting_outranks_the_others_and_must_be_right(workspace, install, tmp_path):
    install({})
    install({"kit.py": KIT}, tmp_path / "elsewhere")
    workspace.index({**FILES, "pyproject.toml": "[tool.indexer]\nenvironment = '../elsewhere'"})
    assert workspace.callees("main.py") == DOG
    for value, why in ("'../gone'", "is no folder"), ("'..'", "no installed"), ("[]", "a folder"):
        with pytest.raises(IndexerError, match=why):
            workspace.index({"pyproject.toml": f"[tool.indexer]\nenvironment = {value}"})


def test_status_says_what_is_lacking(workspace):
    workspace.index(FILES)
    shown = CliRunner().invoke(status, ["--workspace", str(workspace.root)]).output
    assert "none; activate one" in shown
    assert shown.partition("not installed:")[2].split() == ["absent", "kit"]


def test_nothing_in_an_environment_is_run(workspace, install, tmp_path):
    run = f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n"
    site = install({"sitecustomize.py": run, "editable.pth": f"{run}{tmp_path / 'source'}\n"})
    (tmp_path / "source").mkdir()
    (tmp_path / "source/kit.py").write_text(run + KIT)
    python = workspace.root / ".venv/bin/python"
    python.parent.mkdir()
    python.write_text(f"#!/bin/sh\nmkdir {tmp_path / 'ran'}\n")
    python.chmod(0o755)
    workspace.index(FILES)
    assert workspace.callees("main.py") == DOG
    assert not (tmp_path / "ran").exists()
    assert sorted(os.listdir(site)) == ["editable.pth", "sitecustomize.py"]


def test_installing_upgrading_and_removing_resolve_only_the_readers(workspace, install):
    workspace.index(FILES)
    count = "SELECT count(*) FROM facts"
    before = workspace.rows(count)
    for text, callees in (KIT, DOG), ("def build(kind): ...", set()), (KIT, DOG):
        site = install({"kit/__init__.py": text})
        assert pending(workspace.root, workspace.database) == ["kit (dependency)"]
        assert workspace.checked_update().resolved == ["main.py"]
        assert workspace.callees("main.py") == callees
    install({"kit/__init__.py": KIT, "unrelated.py": ""})
    assert pending(workspace.root, workspace.database) == []
    shutil.rmtree(site / "kit")
    assert workspace.checked_update().resolved == ["main.py"]
    assert workspace.rows(count) == before


@pytest.mark.parametrize(
    "text", ["def (", "\0", KIT + "\n#" + "x" * (5 << 20), "x = " + "[" * 9000], ids=len
)
def test_a_module_that_cannot_be_read_costs_only_itself(workspace, install, text):
    install({"kit/__init__.py": "from .bad import *\nfrom .good import *\nfrom .bad import other"})
    install({"kit/bad.py": text, "kit/good.py": KIT})
    update = workspace.index({**FILES, "more.py": "import kit\nkit.other().run()"})
    assert not update.problems
    assert workspace.callees("main.py") == DOG


def test_workers_agree_and_report_what_they_read(workspace, install):
    install({"kit.py": KIT})
    for path, text in FILES.items():
        workspace.write(path, text)
    with closing(Engine(workspace.root, workspace.database, workers=2)) as engine:
        engine.rebuild()
    assert workspace.graph() == rebuilt_graph(workspace.root)
    install({"kit.py": ""})
    assert workspace.checked_update().resolved == ["main.py"]


def test_a_file_name_that_is_not_utf8_is_no_module(workspace, install):
    install({"kit.py": KIT, os.fsdecode(b"absent.\xff.so"): ""})
    workspace.index({**FILES, "other.py": "import absent\nabsent.run()"})
    assert workspace.callees("main.py") == DOG


def test_a_home_that_is_no_path_is_ignored(workspace, install):
    install({"kit.py": KIT})
    config = "home = /a\0b/bin\ninclude-system-site-packages = true"
    (workspace.root / ".venv/pyvenv.cfg").write_text(config)
    workspace.index(FILES)
    assert workspace.callees("main.py") == DOG
