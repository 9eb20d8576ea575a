"""A new framework is one module, which needs no change elsewhere."""

from pathlib import Path

import pytest

from indexer.languages.python.resolve import frameworks

FILES = {
    "door.py": "import bells\nbell = bells.Bell('front')\nother = bells.Bell('back')\n",
    "home.py": """
        from door import bell, other
        def answer(guest): guest.greet()
        other.listen(lambda guest: None)
        bell.listen(answer)
    """,
    "street.py": """
        from door import bell
        class Guest:
            def greet(self): ...
        class Phone:
            def ring(self, guest): ...
        def visit(): bell.ring(Guest())
    """,
}
EDGES = "SELECT callee, confidence, reason FROM call_edges WHERE name = ? AND syntax = 'call'"


@pytest.fixture
def bells(monkeypatch):
    more = str(Path(__file__).with_name("frameworks"))
    monkeypatch.setattr(frameworks, "__path__", [*frameworks.__path__, more])
    frameworks.known.cache_clear()
    frameworks._in_use.cache_clear()  # It holds hooks that a test may replace.
    found = frameworks.known()["bells"]
    found.consulted = 0
    yield found
    frameworks.known.cache_clear()


def test_a_framework_places_an_edge_at_a_call_and_arguments_flow_along_it(workspace, bells):
    workspace.index(FILES)
    assert workspace.rows(EDGES, "ring") == [("answer", "probable", "framework")]
    assert workspace.rows(EDGES, "greet") == [("Guest.greet", "probable", "argument_flow")]
    site = "SELECT outside_name, unresolved FROM call_sites WHERE name = 'ring'"
    assert workspace.rows(site) == [("bells.Bell().ring", None)]


def test_its_edges_follow_edits(workspace, bells):
    workspace.index(FILES)
    workspace.replace("home.py", "bell.listen(answer)", "")
    workspace.checked_update()
    assert "home.py:answer" not in workspace.callees("street.py")


def test_it_is_consulted_only_once_its_package_is_imported(workspace, bells):
    workspace.index(FILES | {"door.py": "bell = other = input()\n"})
    assert bells.consulted == 0

    # No name that the other files read changes.
    workspace.write("unrelated.py", "import bells\n")
    assert set(workspace.checked_update().resolved) == {*FILES, "unrelated.py"}
    assert bells.consulted > 0


def test_its_fault_does_not_hide_a_subclass_from_other_files(workspace, bells, monkeypatch):
    def faulty(self, world, path, facts):
        if path == "app.py":
            raise ZeroDivisionError
        return ()

    monkeypatch.setattr(type(bells), "contribute", faulty)
    update = workspace.index(
        {
            "base.py": "class Job:\n    def run(self): ...\ndef start(job: Job): job.run()\n",
            "app.py": "import base, bells\nclass Ring(base.Job):\n    def run(self): ...\n",
        }
    )
    assert list(update.problems) == ["app.py"]
    assert workspace.callees("base.py") == {"base.py:Job.run", "app.py:Ring.run"}
