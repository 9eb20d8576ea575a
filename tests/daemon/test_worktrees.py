"""A worktree starts from an index that another process is writing."""

from indexer.workspace import default_database
from tests.sync.support import connect, read_graph, rebuilt_graph


def test_a_killed_copy_is_made_again_beside_a_busy_daemon(live):
    live.commit()
    live.git("worktree", "add", "../feature")
    feature = live.outside / "feature"
    live.watch(fault=live.pause)

    live.hold("copying")
    killed = live.start("update", folder="../feature", fault=live.pause)
    live.wait_until_held()
    killed.kill()
    killed.wait()
    assert not default_database(feature).exists()

    with connect(live.database) as reader:  # It keeps the daemon from emptying its log.
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM files").fetchall()
        live.write("lib.py", "def helper(): return 1\n")
        live.run("update")
        live.hold("resolving")
        live.write_caller("draft.py", "uncommitted")
        live.wait_until_held()
    files = [live.database.with_name(f"index.db{ending}") for ending in ("", "-wal", "-shm")]
    before = [file.read_bytes() for file in files]
    assert all(before)
    daemon = live.start("watch", folder="../feature")
    daemon.wait_for(f"Started from a copy of the index of {live.root}.")
    assert read_graph(default_database(feature)) == rebuilt_graph(feature)
    assert not list(feature.glob(".indexer/*draft*"))
    assert [file.read_bytes() for file in files] == before
    live.release()
    live.expect("app.py:main", "draft.py:uncommitted")
