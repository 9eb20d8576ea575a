"""The daemon follows what editors, git and users do to files. Only plain SQL looks on."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="concerns inotify")
APP = "app.py:main"


def watch_count(process):
    descriptors = Path(f"/proc/{process.pid}/fdinfo").iterdir()
    try:
        return sum(descriptor.read_text().count("inotify wd:") for descriptor in descriptors)
    except FileNotFoundError:  # The daemon closed a file meanwhile.
        return watch_count(process)


@pytest.fixture(params=["events", "whole tree", "polling"])
def daemon(request, live):
    options = ["--poll"] if request.param == "polling" else []
    fault = ("watch_whole_tree", "") if request.param == "whole tree" else None
    return live.watch(*options, fault=fault)


def test_every_way_of_saving(live, daemon):
    assert live.callers() == {APP}
    live.write_caller("app.py", "in_place")
    live.expect("app.py:in_place")
    daemon.wait_for("changed app.py, resolved ")

    for name, draft in ("beside", "app.py.tmp"), ("from_outside", "../draft"):
        live.write_caller(draft, name)
        os.replace(live.root / draft, live.root / "app.py")
        live.expect(f"app.py:{name}")

    os.rename(live.root / "app.py", live.root / "app.py~")
    live.write_caller("app.py", "with_backup")
    os.unlink(live.root / "app.py~")
    live.expect("app.py:with_backup")

    os.unlink(live.root / "app.py")
    live.expect()


def test_a_file_that_gains_and_loses_its_shebang(live, daemon):
    code = "from lib import helper\ndef run():\n    helper()\n"
    live.write("tool", code)
    live.write_caller("app.py", "seen")
    live.expect("app.py:seen")
    live.write("tool", f"#!/usr/bin/env python3\n{code}")
    live.expect("app.py:seen", "tool:run")
    live.write("tool", f"#!/bin/sh\n{code}")
    live.expect("app.py:seen")


def test_folders_that_appear_move_and_go(live, daemon):
    live.write_caller("a/b/c/x.py", "new")
    live.expect(APP, "a/b/c/x.py:new")

    os.rename(live.root / "a", live.root / "z")
    live.write_caller("a/b/c/x.py", "successor")
    live.expect(APP, "z/b/c/x.py:new", "a/b/c/x.py:successor")
    live.write_caller("z/b/c/x.py", "moved")
    live.expect(APP, "z/b/c/x.py:moved", "a/b/c/x.py:successor")

    os.rename(live.root / "a", live.outside / "away")
    os.rename(live.root / "z", live.root / "a")
    live.expect(APP, "a/b/c/x.py:moved")
    live.write_caller("a/b/c/x.py", "back")
    live.expect(APP, "a/b/c/x.py:back")

    shutil.rmtree(live.root / "a")
    os.rename(live.outside / "away", live.root / "a")
    live.expect(APP, "a/b/c/x.py:successor")
    live.write_caller("a/b/c/x.py", "last")
    live.expect(APP, "a/b/c/x.py:last")
    assert live.graph() == live.rebuilt_graph()


def test_branch_switches(live):
    live.commit()
    live.git("switch", "--create", "feature")
    live.write_caller("extra/x.py", "feature")
    live.git("mv", "app.py", "renamed.py")
    live.commit()
    live.watch()
    for _ in range(2):
        live.git("switch", "main")
        live.expect(APP)
        live.git("switch", "feature")
        live.expect("renamed.py:main", "extra/x.py:feature")
    assert live.graph() == live.rebuilt_graph()


def test_ignore_rules_and_settings_take_effect(live):
    live.write_caller("gen/x.py", "made")
    daemon = live.watch()
    live.write(".gitignore", "gen/")
    live.expect(APP)
    live.write("pyproject.toml", '[tool.indexer]\ninclude = ["gen"]')
    live.expect(APP, "gen/x.py:made")
    live.write_caller("gen/x.py", "remade")
    live.expect(APP, "gen/x.py:remade")

    live.write("pyproject.toml", "[tool.indexer]\ninclude = [")
    daemon.wait_for("not valid TOML")
    assert "pyproject.toml" in live.status().problem
    live.write_caller("app.py", "meanwhile")
    live.write("pyproject.toml", "")
    live.expect("app.py:meanwhile")
    daemon.wait_for("current again")
    assert live.status().problem is None


@pytest.mark.parametrize("by_rename", [False, True])
def test_a_save_during_a_batch_wins(live, by_rename):
    live.watch(fault=live.pause)
    live.hold("resolving")
    live.write_caller("app.py", "first")
    live.wait_until_held()
    live.write_caller("draft" if by_rename else "app.py", "later")
    if by_rename:
        os.replace(live.root / "draft", live.root / "app.py")
    live.release()
    live.expect("app.py:later")


def test_a_file_written_without_pause_does_not_hold_others_back(live):
    live.watch()
    live.write_caller("app.py", "saved")
    live.wait_until(lambda: live.write("noisy.py", "") or live.callers() == {"app.py:saved"})
    assert live.callers() == {"app.py:saved"}


@linux_only
def test_ignored_trees_cost_no_watches(live):
    live.write(".gitignore", ".venv/\n")
    live.write("tools/pyvenv.cfg", "")
    live.write("pkg/__init__.py", "")
    for number in range(10_000):
        os.makedirs(live.root / f".venv/{number // 100}/{number}")
    daemon = live.watch()
    assert watch_count(daemon) == 2

    os.makedirs(live.root / "pkg/.venv/later")
    live.write_caller("new/x.py", "new")
    live.expect(APP, "new/x.py:new")
    assert live.wait_until(lambda: watch_count(daemon) == 3)
    live.write(".gitignore", ".venv/\npkg/\nnew/\n")
    assert live.wait_until(lambda: watch_count(daemon) == 1)


@linux_only
@pytest.mark.parametrize("allowed", [0, 1], ids=["at the start", "later"])
def test_a_refused_watch_is_reported_and_polling_takes_over(live, allowed):
    daemon = live.watch(fault=("ration_watches", allowed))
    live.write_caller("pkg/x.py", "first")
    daemon.wait_for("fs.inotify.max_user_watches")
    assert live.status().is_polling
    live.expect(APP, "pkg/x.py:first")
    live.write_caller("pkg/x.py", "polled")
    live.expect(APP, "pkg/x.py:polled")


@linux_only
def test_lost_events_cause_a_full_scan(live):
    capacity = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if capacity > 200_000:
        pytest.skip("this system's event queue is too long to fill")
    live.write("a.txt", "")
    live.write("b.txt", "")
    live.write_caller("pkg/x.py", "old")
    daemon = live.watch()
    daemon.suspend()
    live.wait_until(lambda: daemon.status() == "stopped")
    for number in range(capacity + 2_000):
        os.utime(live.root / ("a.txt" if number % 2 else "b.txt"))
    os.rename(live.root / "pkg", live.outside / "pkg")
    live.write_caller("pkg/x.py", "unseen")
    daemon.resume()
    live.expect(APP, "pkg/x.py:unseen")
    live.write_caller("pkg/x.py", "seen")
    live.expect(APP, "pkg/x.py:seen")


def test_polling_takes_over_when_file_events_stop(live):
    daemon = live.watch(fault=("end_events", live.outside / "ended"))
    (live.outside / "ended").touch()
    daemon.wait_for("file events have stopped")
    live.write_caller("app.py", "polled")
    live.expect("app.py:polled")


def test_a_change_that_raises_no_event_is_found_in_time(live):
    live.git("init")
    live.watch(fault=("reconcile_often", ""))
    live.write(".git/info/exclude", "app.py\n")
    live.expect()


def test_reading_sources_and_writing_other_files_starts_no_batch(live):
    from indexer.daemon.hints import Hints
    from indexer.daemon.watchers import open_watcher

    hints = Hints()
    with closing(open_watcher(live.root, hints)) as watcher:
        watcher.follow(frozenset({""}))
        for number in range(20):
            for path in live.root.glob("*.py"):
                path.read_bytes()
            live.write("state.json", str(number))
        live.write("last.py", "")  # Events keep their order, so this one ends them.
        live.wait_until(lambda: hints.wait(0.1))
        assert hints.take() == {"last.py"}


def test_an_idle_daemon_writes_and_says_nothing(live):
    daemon = live.watch("--json")
    daemon.wait_for("Watching 2 files")
    with closing(sqlite3.connect(live.database)) as connection:
        version = connection.execute("PRAGMA data_version").fetchall()
        for number in range(3):
            (live.root / "app.py").read_bytes()
            live.write("state.json", str(number))
            live.index()  # The daemon looks at everything before it replies.
        assert connection.execute("PRAGMA data_version").fetchall() == version
    build, greeting = map(json.loads, daemon.output().splitlines())
    assert sorted(build["added"]) == ["app.py", "lib.py"]
    assert list(greeting) == ["message"]


def test_a_removed_index_is_built_again(live):
    daemon = live.watch()
    shutil.rmtree(live.database.parent)
    live.write_caller("app.py", "after")
    live.expect("app.py:after")
    assert live.wait_until(live.is_ready)
    assert live.status().pid == daemon.pid
    live.write_caller("app.py", "again")
    live.expect("app.py:again")


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a file that is in use")
def test_a_removed_database_file_is_built_again(live):
    live.watch()
    live.database.unlink()  # Its write-ahead log stays behind.
    live.write_caller("app.py", "after")
    live.expect("app.py:after")
    assert live.graph() == live.rebuilt_graph()


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a folder that is in use")
@pytest.mark.parametrize("remove", [shutil.rmtree, lambda root: root.rename(f"{root}-moved")])
def test_the_daemon_ends_with_its_root_and_does_not_bring_it_back(live, remove):
    daemon = live.watch()
    remove(live.root)
    assert daemon.finish() == 1
    assert "the folder is gone" in daemon.output()
    assert not live.root.exists()


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a folder that is in use")
def test_a_replaced_root_is_watched_afresh(live):
    live.watch()
    live.root.rename(live.outside / "old")
    live.write("lib.py", "def helper(): ...\n")
    live.write_caller("new.py", "fresh")
    live.expect("new.py:fresh")
    live.write_caller("new.py", "edited")
    live.expect("new.py:edited")
