"""A daemon's engine keeps its answers, repeats little, and leaves an index that any can update."""

import pytest

from indexer.sync import mirror, warm
from tests.sync.support import differences, rebuilt_graph

SHAPES = """
    class Shape:
        def area(self): ...
    class Square(Shape):
        def area(self): ...
    def make():
        return Square()
"""
SITES = "SELECT s.id, line FROM call_sites s JOIN files f ON f.id = file_id WHERE path = ?"


@pytest.fixture
def warmed(workspace):
    def start(files):
        workspace.restart(stays_warm=True)
        workspace.index(files)
        assert workspace.warm_up()
        return workspace

    return start


def test_a_reader_whose_answers_are_the_same_is_not_resolved(warmed):
    workspace = warmed({"shapes.py": SHAPES, "use.py": "from shapes import make\nmake().area()\n"})
    workspace.replace("shapes.py", "return Square()", "return Square(1)")
    assert workspace.checked_update().resolved == ["shapes.py"]
    workspace.replace("shapes.py", "return Square(1)", "return Shape()")
    assert workspace.checked_update().resolved == ["shapes.py", "use.py"]


@pytest.mark.parametrize("has_idled", [True, False])
def test_an_answer_that_is_the_same_for_a_new_reason_is_followed_later(warmed, has_idled):
    workspace = warmed(
        {
            "shapes.py": SHAPES,
            "far.py": "from shapes import Shape, Square\ndef build():\n    return Square()\n",
            "near.py": "import far, shapes\ndef get():\n    return shapes.Square()\n",
            "use.py": "from near import get\nget().area()\n",
        }
    )
    workspace.replace("near.py", "shapes.Square()", "far.build()")
    assert workspace.checked_update().resolved == ["near.py"]
    if has_idled:
        workspace.warm_up()
    workspace.restart()
    workspace.replace("far.py", "return Square()", "return Shape()")
    workspace.checked_update()
    assert "shapes.py:Shape.area" in workspace.callees("use.py")
    workspace.write("other.py", "")
    assert workspace.checked_update().resolved == ["other.py"]


def test_only_the_rows_that_differ_are_written(warmed):
    idle = "".join(f"def f{n}():\n    print({n}, len(str(f{n}))).g{n}()\n" for n in range(60))
    use = f"from shapes import make\n{idle}def last():\n    make().area()\n"
    workspace = warmed({"shapes.py": SHAPES, "use.py": use})
    before = set(workspace.rows(SITES, "use.py"))
    workspace.replace("shapes.py", "return Square()", "return Shape()")
    workspace.checked_update()
    after = set(workspace.rows(SITES, "use.py"))
    assert [line for _, line in before - after] == [123]
    workspace.write("use.py", f"\n{use}")
    workspace.checked_update()
    assert set(workspace.rows(SITES, "use.py")) == {(site, line + 1) for site, line in after}


def test_an_edit_that_reaches_most_files_needs_no_rebuild(warmed):
    users = {f"use{n}.py": "from shapes import make\nmake().area()\n" for n in range(220)}
    workspace = warmed(users | {"shapes.py": SHAPES, "alone.py": ""})
    workspace.replace("shapes.py", "return Square()", "return Shape()")
    assert set(workspace.checked_update().resolved) == {"shapes.py", *users}


def test_what_an_earlier_round_takes_back_is_given_by_a_later_one(warmed):
    workspace = warmed(
        {
            "shapes.py": SHAPES,
            "draw.py": "def draw(shape):\n    shape.area()\n",
            "use.py": """
                from draw import draw
                from source import early, late
                def direct(): draw(early())
                def passed(box): draw(box.item)
                passed(late())
            """,
            "source.py": """
                from shapes import Square
                class Box:
                    item = Square()
                def early(): return Square()
                def late(): return Box()
            """,
        }
    )
    workspace.replace("source.py", "early(): return Square()", "early(): return 1")
    workspace.checked_update()
    assert workspace.callees("draw.py") == {"shapes.py:Square.area"}


@pytest.mark.parametrize("room", [0, 300, 10**6])
def test_limits_on_memory_change_no_row(warmed, monkeypatch, room):
    monkeypatch.setattr(warm, "_LARGEST_WARM_UP", room)
    monkeypatch.setattr(warm, "_LEAST_GROWTH", 1)
    monkeypatch.setattr(mirror, "KEPT_FACTS", 1)
    users = {f"use{n}.py": "from shapes import make\nmake().area()\n" for n in range(5)}
    workspace = warmed(users | {"shapes.py": SHAPES})
    for old, new in [("Square", "Shape"), ("Shape", "Square")] * 2:
        workspace.replace("shapes.py", f"return {old}()", f"return {new}()")
        workspace.update()
        assert workspace.warm_up() or workspace.warm_up()
        assert not differences(workspace.graph(), rebuilt_graph(workspace.root))
        assert f"shapes.py:{new}.area" in workspace.callees("use4.py")


def test_an_event_ends_a_warm_up_at_any_step(workspace):
    workspace.restart(stays_warm=True)
    workspace.index({"shapes.py": SHAPES, "use.py": "from shapes import make\nmake().area()\n"})
    has_ended = [workspace.warm_up(steps) for steps in range(40)]
    assert has_ended[-1] and not any(has_ended[:6])
    workspace.replace("shapes.py", "return Square()", "return Square(1)")
    assert workspace.checked_update().resolved == ["shapes.py"]


def test_an_upgrade_that_a_warm_up_sees_first_still_reaches_the_rows(workspace):
    site = ".venv/lib/python3.12/site-packages"
    use = "import kit, shapes\nkit.build(shapes.Square).area()\n"
    workspace.restart(stays_warm=True)
    environment = {
        ".venv/pyvenv.cfg": "home = /nowhere\n",
        f"{site}/kit.py": "def build(kind): ...\n",
    }
    workspace.index(environment | {"shapes.py": SHAPES, "use.py": use})
    workspace.write(f"{site}/kit.py", "def build[T](kind: type[T]) -> T: ...\n")
    assert workspace.warm_up()
    workspace.checked_update()
    assert workspace.callees("use.py") == {"shapes.py:Square.area"}


def test_a_fault_is_withdrawn_wherever_a_warm_up_was_interrupted(workspace, monkeypatch):
    from indexer.languages.python.resolve.flow import patching

    contribute = patching.contribute

    def faulty(world, path):
        if path == "use.py" and world.exists("shapes.py:cursed"):
            raise ZeroDivisionError
        return contribute(world, path)

    monkeypatch.setattr(patching, "contribute", faulty)
    workspace.restart(stays_warm=True)
    use = "from shapes import make\nmake().area()\n"
    assert workspace.index({"shapes.py": f"{SHAPES}    def cursed(): ...", "use.py": use}).problems
    while not workspace.warm_up(steps=10):
        pass
    workspace.replace("shapes.py", "cursed", "mended")
    assert workspace.checked_update().problems == {}


def test_starting_afresh_leaves_the_next_save_nothing_to_make_up(warmed, monkeypatch):
    users = {f"use{n}.py": "from shapes import make\nmake().area()\n" for n in range(5)}
    workspace = warmed(users | {"shapes.py": SHAPES})
    monkeypatch.setattr(warm.WarmResolvers, "overgrowth", 1.5)
    workspace.replace("shapes.py", "return Square()", "return Shape()")
    workspace.update()
    workspace.warm_up(steps=1)
    workspace.write("other.py", "")
    assert workspace.checked_update().resolved == ["other.py"]
    assert not workspace.warm_up()  # It has dropped its answers.
    workspace.write("other.py", "x = 1")
    assert workspace.checked_update().resolved == ["other.py"]
