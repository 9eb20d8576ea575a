import dataclasses
import inspect
import re
import shutil
import sqlite3
import typing
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import indexer
from indexer import Index, IndexerError, UnknownSymbolError
from tests.query.support import SHOP, indexed, replace, write

REPOSITORY = Path(__file__).parents[2]
MANUAL = (REPOSITORY / "docs" / "python.md").read_text(encoding="utf-8")
LEGACY = REPOSITORY / "tests" / "data" / "legacy"
TINY = {"a.py": "def f(): ...\ndef g(): f()\n"}


def test_every_public_name_exists_and_is_in_the_manual():
    for name in indexer.__all__:
        assert getattr(indexer, name).__name__ == name
        assert f"`{name}`" in MANUAL
    assert not hasattr(indexer, "Snapshot")


def test_every_type_in_an_answer_is_public():
    hints = [
        hint
        for name in indexer.__all__
        if dataclasses.is_dataclass(getattr(indexer, name))
        for hint in typing.get_type_hints(getattr(indexer, name)).values()
    ]
    for hint in hints:
        hints += typing.get_args(hint)
    assert {hint.__name__ for hint in hints if dataclasses.is_dataclass(hint)} < {*indexer.__all__}


def test_a_file_named_by_mistake_gets_nothing_put_beside_it(tmp_path):
    index = Index(write(tmp_path, TINY), database=tmp_path / "a.py")
    for write_to_it in index.rebuild, index.update:
        with pytest.raises(IndexerError, match="left alone"):
            write_to_it()
    assert list(tmp_path.iterdir()) == [tmp_path / "a.py"]


def test_every_method_has_a_docstring_and_is_in_the_manual():
    for name, method in inspect.getmembers(Index, inspect.isfunction):
        if not name.startswith("_"):
            assert method.__doc__
            assert f"`{name}(" in MANUAL


def test_the_manuals_examples_run(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.root)
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.S)), {})
    assert "shop/service.py:20 checkout" in capsys.readouterr().out


def test_a_query_builds_and_then_catches_up(tmp_path):
    index = Index(write(tmp_path, TINY))
    assert index.callers("f").total == 1
    write(tmp_path, {"b.py": "from a import f\nf()"})
    assert Index(tmp_path, auto_update=False).callers("f").total == 1
    assert (index.status().pending, index.status().is_current) == (("b.py",), False)
    assert index.callers("f").total == 2
    assert index.status().is_current


def test_a_query_never_indexes_the_folder_that_it_is_asked_from(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, TINY))
    with pytest.raises(IndexerError, match="indexer rebuild"):
        Index().callers("f")
    assert not (tmp_path / ".indexer").exists()


def test_an_index_is_found_from_below_and_survives_a_move(tmp_path, monkeypatch):
    indexed(tmp_path / "before", SHOP)
    (tmp_path / "before").rename(tmp_path / "after")
    monkeypatch.chdir(tmp_path / "after" / "shop")
    assert "whole cents" in Index().show("round_price").source


@pytest.mark.parametrize("name", ["work/.indexer/index.db", "elsewhere.db"])
def test_a_named_index_catches_up_with_its_own_workspace(tmp_path, monkeypatch, name):
    Index(write(tmp_path / "work", TINY), database=tmp_path / name).rebuild()
    monkeypatch.chdir(write(tmp_path / "other", {"other.py": ""}))
    replace(tmp_path / "work", "a.py", "def g", "def renamed")
    assert Index(database=tmp_path / name).callers("f").calls[0].caller == "renamed"


def test_an_index_without_its_workspace_answers_with_a_notice(tmp_path):
    Index(write(tmp_path / "work", TINY), database=tmp_path / "kept.db").rebuild()
    shutil.rmtree(tmp_path / "work")
    index = Index(database=tmp_path / "kept.db")
    assert "may be stale" in index.callers("f").notices[0]
    assert index.definition(call="f()", caller="g").definitions[0].source is None
    assert (index.status().root, index.status().is_current) == (None, False)
    with pytest.raises(IndexerError, match="--workspace"):
        index.diff_impact()


def test_a_failed_update_is_told_with_answers_and_with_unknown_names(tmp_path):
    index = indexed(tmp_path, TINY)
    write(tmp_path, {"pyproject.toml": "[tool.indexer]\nexclude = 1", "b.py": "def new(): ..."})
    assert "may be stale" in index.callers("f").notices[0]
    assert not index.status().is_current
    with pytest.raises(UnknownSymbolError, match="may be stale"):
        index.callers("new")


def test_an_unfinished_first_build_gives_no_answer(tmp_path):
    with closing(sqlite3.connect(indexed(tmp_path, TINY).database)) as connection, connection:
        connection.execute("DELETE FROM properties WHERE name = 'updated_at'")
    with pytest.raises(IndexerError, match="has not finished"):
        Index(tmp_path, auto_update=False).callers("f")


def test_threads_share_an_index(shop):
    with ThreadPoolExecutor(4) as pool:
        assert {answer.total for answer in pool.map(shop.callers, ["Cart.total"] * 8)} == {3}


def test_an_old_index_is_read_as_it_is(tmp_path):
    old = Path(shutil.copy(LEGACY / "bare_call_graph.json", tmp_path))
    index = Index(tmp_path, database=old)
    answer = index.callers("ExceptionExtractor.extract")
    assert (answer.total, {call.reason for call in answer.calls}) == (22, {"bare_name"})
    assert "less accurate" in answer.notices[0]
    assert index.entry_points(category="unused").total == 0
    assert list(tmp_path.iterdir()) == [old]


def test_the_sample_workspace_has_its_real_callers_and_no_false_one(tmp_path):
    index = Index(shutil.copytree(LEGACY / "workspace", tmp_path / "workspace"))
    callers = {call.caller for call in index.callers("ExceptionExtractor.extract").calls}
    assert callers - {"scan_with", "BaseExtractor.extract_many", "BaseExtractor.run_once"} == {
        "scan_exceptions",
        "count_exceptions",
        "UniqueExceptionExtractor.extract",
        "test_finds_raise",
        "test_ignores_other_lines",
        "test_two_sources",
    }
    assert index.migrate(LEGACY / "bare_call_graph.json").call_edges > 0
    assert len(index.compare("ExceptionExtractor.extract").false) == 15
    assert index.compare_all().baseline == index.compare("scan_with").baseline


def test_compare_answers_in_a_workspace_with_a_notebook(tmp_path):
    cell = '{"cell_type": "code", "source": ["from lib import f; f()"]}'
    notebook = f'{{"nbformat": 4, "cells": [{cell}]}}'
    index = indexed(tmp_path, {"lib.py": "def f(): ...", "study.ipynb": notebook})
    assert [caller.path for caller in index.compare("f").agreed] == ["study.ipynb"]
