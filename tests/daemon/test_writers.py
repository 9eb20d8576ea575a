"""One writer at a time, and a whole graph for every reader, whatever becomes of the writer."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from indexer.daemon import BusyError, background, catch_up, client, refresh, writer_lock
from indexer.daemon.lock import is_locked, writer_folder

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends signals")
APP = "app.py:main"


def test_three_daemons_make_one_writer_and_the_wal_shrinks(live):
    daemons = [live.start("watch") for _ in range(3)]
    live.wait_until(lambda: sum(daemon.poll() is None for daemon in daemons) == 1)
    live.wait_until(live.is_ready)
    winner = live.status().pid
    for daemon in daemons:
        if daemon.pid != winner:
            assert daemon.finish() == 1
            assert f"already watched by `indexer watch` (process {winner})" in daemon.output()

    for number in range(500):
        live.write_caller(f"m{number % 25}.py", f"edit{number}")
        if number % 50 == 0:
            live.wait_until(lambda n=number: f"m0.py:edit{n}" in live.callers())
    live.expect(APP, *(f"m{number % 25}.py:edit{number}" for number in range(475, 500)))
    assert live.graph() == live.rebuilt_graph()
    assert live.wait_until(lambda: Path(f"{live.database}-wal").stat().st_size == 0)


def test_queries_during_a_rebuild_see_a_whole_graph(live):
    for number in range(30):
        live.write_caller(f"m{number}.py", "old")
    live.index()
    old = live.graph()
    for number in range(30):
        live.write_caller(f"m{number}.py", "new")
    new = live.rebuilt_graph()

    live.hold("resolving")
    rebuild = live.start("rebuild", fault=live.pause)
    live.wait_until_held()

    def read_throughout():
        graphs = [live.graph()]
        while not live.has_ended(rebuild):
            graphs.append(live.graph())
            time.sleep(0.01)  # This leaves the core to the writer.
        return graphs

    with ThreadPoolExecutor() as pool:
        try:
            readers = [pool.submit(read_throughout) for _ in range(2)]
            queries = [live.start("callers", "helper", "--limit=0") for _ in range(20)]
            stale = live.run("callers", "helper", "--no-update", "--limit=0")
        finally:
            live.release()
        assert all(graph in (old, new) for reader in readers for graph in reader.result())
    assert (stale.count(" old"), stale.count(" new")) == (30, 0)
    assert [query.finish() for query in queries] == [0] * 20
    assert {query.output() for query in queries} == {stale.replace(" old", " new")}
    assert rebuild.finish() == 0


def test_update_and_rebuild_go_through_the_daemon(live):
    daemon = live.watch(fault=("go_deaf", ""))
    live.write_caller("app.py", "asked")
    assert live.index().changed == ["app.py"]
    daemon.wait_for("changed app.py")
    live.run("update")
    assert "Indexed 2 files" in live.run("rebuild")
    update = refresh(live.root, live.database, rebuild=True)
    assert sorted(update.resolved) == ["app.py", "lib.py"]
    assert live.callers() == {"app.py:asked"}
    assert live.status().pid == daemon.pid


def test_a_daemon_waits_for_a_command_and_refuses_a_migration(live):
    with writer_lock(live.database):
        daemon = live.start("watch")
        assert live.status() is None
    daemon.wait_for("Watching")
    with pytest.raises(BusyError, match="indexer stop"), writer_lock(live.database):
        pass


def test_a_daemon_serves_only_its_own_workspace(live):
    live.watch()
    (live.outside / "other").mkdir()
    with pytest.raises(BusyError, match="is kept for"):
        refresh(live.outside / "other", live.database)


@posix_only
@pytest.mark.parametrize("command", ["update", "rebuild", "watch"])
def test_a_kill_in_the_middle_of_a_write_leaves_the_last_graph(live, command):
    live.index()
    old = live.graph()
    live.write_caller("app.py", "new")
    for statement in "INTO chunks", "INTO call_sites", "INTO resolutions", "COMMIT":
        assert live.start(command, fault=("die", statement)).finish() == -signal.SIGKILL
        assert live.graph() == old
        assert not is_locked(live.database)
    report = live.report()
    assert (report["is_current"], report["pending"], report["daemon"]) == (False, ["app.py"], None)
    assert "new" in live.run("callers", "helper")
    assert live.graph() == live.rebuilt_graph()


def test_a_first_build_that_is_killed_never_passes_for_an_index(live):
    live.hold("resolving")
    daemon = live.start("watch", fault=live.pause)
    live.wait_until_held()
    assert not live.status().is_ready
    daemon.kill()
    daemon.finish()
    assert live.status() is None
    assert live.rows("SELECT count(*) FROM files") == [(0,)]
    assert "not built yet" in live.run("status")
    assert "has not finished" in live.run("callers", "helper", "--no-update", code=1)
    assert "main" in live.run("callers", "helper")


def test_a_request_outlives_the_daemon_that_it_was_sent_to(live):
    daemon = live.watch(fault=live.pause)
    live.hold("resolving")
    with ThreadPoolExecutor() as pool:
        rebuild = pool.submit(refresh, live.root, live.database, rebuild=True)
        live.wait_until_held()
        daemon.kill()
        assert sorted(rebuild.result().resolved) == ["app.py", "lib.py"]


@posix_only
@pytest.mark.parametrize(
    ("command", "how", "code"),
    [
        ("watch", "SIGINT", 0),
        ("watch", "SIGTERM", 0),
        ("watch", "stop", 0),
        ("watch", "SIGKILL", -9),
        ("rebuild", "SIGINT", 130),
        ("rebuild", "SIGTERM", -15),
    ],
)
def test_ending_a_writer_in_a_batch_ends_its_workers(live, command, how, code):
    live.hold("resolving")
    daemon = live.start(command, fault=("pause_with_workers", live.outside))
    live.wait_until_held()
    workers = daemon.children(recursive=True)
    assert len(workers) == 2
    if how == "stop":
        assert f"Stopped process {daemon.pid}" in live.run("stop")
    elif how == "SIGINT":
        os.killpg(daemon.pid, signal.SIGINT)  # As a terminal does.
    else:
        daemon.send_signal(getattr(signal, how))
    assert daemon.finish() == code
    live.wait_until(lambda: all(map(live.has_ended, workers)))
    assert "Traceback" not in daemon.output()
    assert not is_locked(live.database)


@pytest.mark.skipif(sys.platform != "linux", reason="changes another process's limits")
def test_a_full_disk_keeps_the_last_graph_and_passes(live):
    live.run("watch", "--detach")
    daemon = psutil.Process(live.status().pid)
    old = live.graph()
    limits = daemon.rlimit(psutil.RLIMIT_FSIZE)
    daemon.rlimit(psutil.RLIMIT_FSIZE, (4096, limits[1]))  # Writes past this offset fail.
    live.write_caller("app.py", "new")
    assert "may be stale" in catch_up(live.root, live.database)
    assert live.status().problem
    assert live.graph() == old
    daemon.rlimit(psutil.RLIMIT_FSIZE, limits)
    live.expect("app.py:new")
    assert live.graph() == live.rebuilt_graph()


def test_a_file_that_breaks_the_extractor_is_named_and_the_daemon_goes_on(live):
    daemon = live.watch(fault=("break_extractor", "cursed"))
    live.write_caller("bad.py", "cursed")
    live.write_caller("app.py", "beside")
    live.expect("app.py:beside")
    daemon.wait_for("  bad.py: a fault in indexer")
    assert [problem["path"] for problem in live.report()["problems"]] == ["bad.py"]


def test_a_batch_that_fails_unexpectedly_is_tried_again(live):
    flag = live.outside / "failing"
    daemon = live.watch(fault=("break_batches", flag))
    flag.touch()
    live.write_caller("app.py", "late")
    daemon.wait_for("Indexing failed with ZeroDivisionError")
    assert "ZeroDivisionError" in live.run("update", code=1)
    assert "may be stale" in live.run("callers", "helper")
    flag.unlink()
    live.expect("app.py:late")


@posix_only
def test_a_rebuild_through_the_daemon_repairs_a_damaged_index(live):
    daemon = live.watch()
    live.wait_until(lambda: Path(f"{live.database}-wal").stat().st_size == 0)
    live.database.write_bytes(b"x" * live.database.stat().st_size)
    live.write_caller("app.py", "after")
    assert "indexer rebuild" in live.run("callers", "helper", code=1)
    live.run("rebuild")
    assert live.status().pid == daemon.pid
    assert live.graph() == live.rebuilt_graph()


def test_a_suspended_daemon_gives_a_notice_rather_than_a_hang(live, monkeypatch):
    monkeypatch.setattr(client, "SILENCE_SECONDS", 0.3)
    daemon = live.watch()
    daemon.suspend()
    assert catch_up(live.root, live.database) is None
    live.write_caller("app.py", "new")
    assert f"(process {daemon.pid}), which does not answer" in catch_up(live.root, live.database)


def test_detach_and_stop(live):
    live.write("click.py", "raise SystemExit('the workspace was imported')\n")
    assert "Watching" in live.run("watch", "--detach")
    assert live.callers() == {APP}
    status = live.status()
    daemon = psutil.Process(status.pid)
    assert f"(process {status.pid})" in live.run("watch", "--detach", code=1)
    assert str(status.pid) in live.run("status")

    live.write("app.py", "def broken(:\n")
    assert live.wait_until(lambda: "  app.py: " in Path(status.log).read_text())
    assert f"Stopped process {status.pid}" in live.run("stop")
    assert live.status() is None
    live.wait_until(lambda: live.has_ended(daemon))
    assert "No daemon" in live.run("stop")


def test_detach_and_stop_speak_json(live):
    started = json.loads(live.run("watch", "--detach", "--poll", "--json"))
    assert (started["pid"], started["is_polling"]) == (live.status().pid, True)
    assert json.loads(live.run("stop", "--json"))["stopped"]["pid"] == started["pid"]
    assert json.loads(live.run("stop", "--json")) == {"stopped": None}


def test_what_a_killed_client_left_behind_is_swept_away(live):
    live.watch()
    litter = writer_folder(live.database) / "dead.client.reply"
    litter.touch()
    os.utime(litter, (0, 0))
    live.index()
    assert live.wait_until(lambda: not litter.exists())


def test_detach_tells_why_the_daemon_could_not_start(live):
    live.write("pyproject.toml", "[tool.indexer]\nexclude = 3")
    assert "exclude must be a list" in live.run("watch", "--detach", code=1)


def test_background_daemons_share_an_index_and_take_over(live):
    daemon = live.watch()
    with background(live.root, live.database), background(live.root, live.database):
        assert live.status().pid == daemon.pid
        daemon.terminate()
        live.wait_until(lambda: (now := live.status()) and now.is_ready and now.started_by == "mcp")
        live.write_caller("app.py", "served")
        live.expect("app.py:served")
    assert live.status() is None


def test_a_background_daemon_ends_when_its_server_is_killed(live):
    program = (
        "import pathlib, sys, indexer.daemon\n"
        "with indexer.daemon.background(*map(pathlib.Path, sys.argv[1:])): input()"
    )
    command = [sys.executable, "-c", program, live.root, live.database]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as server:
        live.wait_until(live.is_ready)
        server.kill()
    assert live.wait_until(lambda: live.status() is None)
