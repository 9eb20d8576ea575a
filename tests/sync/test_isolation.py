"""The graph depends on the files alone, and no file can harm the run."""

import os
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path

import psutil
import pytest

from indexer.errors import IndexerError
from indexer.languages.python.resolve import resolver
from indexer.sync import Engine, pool
from tests.sync.samples import PROJECTS, lay_out, put
from tests.sync.support import Workspace, differences, read_graph, rebuilt_graph

COMMAND = Path(sys.executable).with_name("indexer")
PAIR = {"lib.py": "def helper(): ...\n", "app.py": "from lib import helper\nhelper()\n"}


def run(workspace, *arguments, **environment):
    environment = {**os.environ, **environment}
    subprocess.run([COMMAND, *arguments], cwd=workspace.root, env=environment, check=True)


def edit_everything(workspace, templates):
    for path, template in templates.items():
        if path.endswith((".py", ".pyi")):
            put(workspace, path, template.render(dict.fromkeys(range(len(template.places)), 1)))


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    """The graph of all the projects, before and after `edit_everything`."""
    with closing(Workspace(tmp_path_factory.mktemp("projects") / "workspace")) as workspace:
        templates = lay_out(workspace, PROJECTS)
        before = rebuilt_graph(workspace.root)
        edit_everything(workspace, templates)
        return before, rebuilt_graph(workspace.root)


def test_hash_seeds_make_no_difference(workspace, rebuilt):
    templates = lay_out(workspace, PROJECTS)
    before, after = rebuilt
    for seed in "1", "2":
        run(workspace, "rebuild", PYTHONHASHSEED=seed)
        assert differences(workspace.graph(), before) == []
    edit_everything(workspace, templates)
    run(workspace, "update", PYTHONHASHSEED="3")
    assert differences(workspace.graph(), after) == []


def test_freeing_answers_after_each_file_makes_no_difference(workspace, rebuilt, monkeypatch):
    monkeypatch.setattr(resolver, "_MAX_SITE_GROWTH", -1)
    templates = lay_out(workspace, PROJECTS)
    before, after = rebuilt
    workspace.engine.rebuild()
    assert differences(workspace.graph(), before) == []
    edit_everything(workspace, templates)
    workspace.update()
    assert differences(workspace.graph(), after) == []


@pytest.mark.parametrize("workers", [2, 5])
def test_worker_counts_make_no_difference(workspace, rebuilt, workers):
    templates = lay_out(workspace, PROJECTS)
    before, after = rebuilt
    with closing(Engine(workspace.root, workspace.database, workers=workers)) as engine:
        engine.rebuild()
    assert differences(read_graph(workspace.database), before) == []
    # What the workers recorded must serve an update too.
    edit_everything(workspace, templates)
    assert workspace.update().changed
    assert differences(workspace.graph(), after) == []


def test_workspace_code_is_never_imported(workspace, tmp_path, monkeypatch):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
    modules = "json pickle runpy click msgspec sitecustomize usercustomize setup conftest"
    for name in (*modules.split(), "indexer/__init__", "tree_sitter/__init__"):
        workspace.write(f"{name}.py", trap)
    run(workspace, "rebuild")
    workspace.write("app.py", "import json, setup\njson.loads('')\n")
    run(workspace, "callees", "app.py:2")
    monkeypatch.chdir(workspace.root)
    rebuilt_graph(workspace.root, workers=2)
    assert not (tmp_path / "ran").exists()
    assert list(workspace.root.rglob("*.pyc")) == []


@pytest.mark.parametrize("is_first", [True, False], ids=["first build", "update"])
def test_a_fault_in_the_extractor_costs_one_file(workspace, monkeypatch, is_first):
    from indexer.languages.python.extract import repair

    parser = repair.Parser

    class Faulty:
        def __init__(self, language):
            self._parser = parser(language)

        def parse(self, source):
            if b"cursed" in source:
                raise ZeroDivisionError
            return self._parser.parse(source)

    monkeypatch.setattr(repair, "Parser", Faulty)
    if not is_first:
        workspace.index({"bad.py": "def fine(): ...\n"})
    done = workspace.index(PAIR | {"bad.py": "def cursed(): ...\n"})
    assert list(done.problems) == ["bad.py"]
    assert "ZeroDivisionError" in done.problems["bad.py"]
    assert workspace.rows("SELECT path FROM files WHERE status <> 'indexed'") == [("bad.py",)]
    assert workspace.callees("app.py") == {"lib.py:helper"}
    workspace.replace("bad.py", "cursed", "mended")
    assert workspace.checked_update().problems == {}


@pytest.mark.parametrize("is_first", [True, False], ids=["first build", "update"])
def test_a_fault_in_the_resolver_costs_one_file(workspace, monkeypatch, is_first):
    from indexer.languages.python.resolve.sites import operations

    outcomes = operations.SiteResolver.outcomes

    def faulty(resolver, operation):
        if operation.name == "cursed":
            raise ZeroDivisionError
        return outcomes(resolver, operation)

    monkeypatch.setattr(operations.SiteResolver, "outcomes", faulty)
    if not is_first:
        workspace.index({"bad.py": "def fine(): ...\n"})
    done = workspace.index(PAIR | {"bad.py": "import lib\nlib.cursed()\nlib.helper()\n"})
    assert list(done.problems) == ["bad.py"]
    assert "ZeroDivisionError" in done.problems["bad.py"]
    assert workspace.rows("SELECT path FROM files WHERE status <> 'indexed'") == [("bad.py",)]
    assert workspace.callees("app.py") == workspace.callees("bad.py") == {"lib.py:helper"}
    workspace.replace("bad.py", "cursed", "mended")
    assert workspace.checked_update().problems == {}
    assert workspace.callees("bad.py") == {"lib.py:helper"}


@pytest.mark.parametrize("stage", ["reading", "resolving", "writing"])
def test_an_interrupted_update_changes_nothing_and_is_made_good(workspace, stage):
    def interrupt(now, done, total):
        if now == stage:
            raise KeyboardInterrupt

    workspace.index(PAIR)
    before = workspace.graph()
    workspace.replace("lib.py", "helper", "renamed")
    with pytest.raises(KeyboardInterrupt):
        workspace.engine.update(["lib.py"], interrupt)
    assert workspace.graph() == before
    assert workspace.engine.update([]).changed == ["lib.py"]
    assert workspace.graph() == rebuilt_graph(workspace.root)


def test_a_killed_worker_is_an_error_and_the_graph_stands(workspace):
    others = set(psutil.Process().children())

    def kill_workers(*_):
        for worker in set(psutil.Process().children()) - others:
            worker.kill()

    workspace.index(PAIR)
    before = workspace.graph()
    engine = Engine(workspace.root, workspace.database, workers=2)
    with closing(engine), pytest.raises(IndexerError, match="worker process ended"):
        engine.rebuild(kill_workers)
    assert workspace.graph() == before


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_workers_read_a_large_batch_and_end_with_it(workspace, is_interrupted):
    others, workers = set(psutil.Process().children()), set()

    def progress(*_):
        workers.update(set(psutil.Process().children()) - others)
        if is_interrupted:
            raise KeyboardInterrupt

    workspace.index(PAIR | {"junk.py": ""})
    workspace.write("junk.py", b"\0 not source")
    for path, text in PAIR.items():
        workspace.write(path, text.replace("helper", "aide") + "# Only size counts.\n" * 35_000)
    with closing(Engine(workspace.root, workspace.database, workers=5)) as engine:
        with pytest.raises(KeyboardInterrupt) if is_interrupted else nullcontext():
            engine.update(None, progress)
        assert len(workers) == 3
        assert not any(worker.is_running() for worker in workers)
        engine.update()
    assert workspace.callees("app.py") == {"lib.py:aide"}
    assert workspace.graph() == rebuilt_graph(workspace.root)


def test_a_large_batch_starts_only_the_workers_that_it_repays(workspace, monkeypatch):
    monkeypatch.setattr(pool, "usable_cores", lambda: 8)
    files = {f"m{number}.py": "" for number in range(10)}
    workspace.index(files)
    for path in files:
        workspace.write(path, "# Only size counts.\n" * 6_100)
    others, workers = set(psutil.Process().children()), set()
    with closing(Engine(workspace.root, workspace.database)) as engine:
        engine.update(None, lambda *_: workers.update(psutil.Process().children()))
    assert len(workers - others) == 4


def test_a_warm_engine_notices_another_writer(workspace):
    workspace.index(PAIR)
    workspace.write("new.py", PAIR["app.py"])
    with closing(Engine(workspace.root, workspace.database, workers=1)) as other:
        other.update()
    workspace.replace("lib.py", "helper", "renamed")
    assert workspace.checked_update().resolved == ["app.py", "lib.py", "new.py"]
