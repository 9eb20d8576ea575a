"""A daemon hides its kept answers from the collector, so it must free them itself."""

import gc
import os
import shutil
import weakref

import pytest

from indexer.daemon import loop
from indexer.sync import Engine
from indexer.workspace import default_database


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a folder that is in use")
def test_the_answers_for_a_removed_index_are_freed(tmp_path, monkeypatch):
    (tmp_path / "app.py").write_text("def main(): ...\nmain()\n")
    plan = loop.Plan(tmp_path, default_database(tmp_path), "foreground", print, poll=True)
    warm_up, worlds, is_freed = Engine.warm_up, [], []

    def warm_up_then_remove_index(engine, *_):
        if worlds:
            is_freed.append(worlds[0]() is None)
            raise loop.Stopped
        warm_up(engine)
        worlds.append(weakref.ref(engine._mirror.warm._resolver_at("app.py")._world))
        shutil.rmtree(plan.database.parent)
        return True

    monkeypatch.setattr(Engine, "warm_up", warm_up_then_remove_index)
    monkeypatch.setattr(loop, "GRACE_SECONDS", 0)
    try:
        loop.run(plan)
    finally:
        gc.unfreeze()
    assert is_freed == [True]
