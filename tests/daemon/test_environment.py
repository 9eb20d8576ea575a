"""The daemon and the shell agree on the environment."""

from indexer import Index


def test_a_rebuild_carries_the_shells_environment_and_an_install_is_noticed(live, monkeypatch):
    live.write("lib.py", "class Tool:\n    def helper(self): ...\n")
    live.write("app.py", "import kit, lib\ndef main(): kit.build(lib.Tool).helper()\n")
    site = live.outside / "active/lib/python3.12/site-packages"
    site.mkdir(parents=True)
    live.watch()
    monkeypatch.setenv("VIRTUAL_ENV", str(live.outside / "active"))
    Index(live.root).rebuild()
    monkeypatch.delenv("VIRTUAL_ENV")
    assert Index(live.root).status().not_installed == ("kit",)
    query = "SELECT 1 FROM call_edges WHERE callee = 'Tool.helper' AND confidence = 'probable'"
    assert not live.rows(query)

    (site / "kit.py").write_text("def build[T](kind: type[T]) -> T: ...\n")
    live.wait_until(lambda: live.rows(query))
