import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer import Index, QueryError
from indexer.query import reach
from tests.query.support import indexed

APPLICATION = {
    "pyproject.toml": """
        [project.scripts]
        tool = "app.code:packaged"

        [tool.indexer]
        entry-points = ["*.plugin_*"]
        """,
    "app/__init__.py": "from app.code import Client, exported",
    "app/__main__.py": "print()",
    "run.py": """
        from app.code import Backup, Page, _dispatch, called

        def main():
            called()
            _dispatch(Backup(), *unknown, Page)

        if __name__ == "__main__":
            main()
        """,
    "app/code.py": """
        import ast, functools, json, threading
        from abc import ABC, abstractmethod
        from typing import Protocol
        from web import View, router

        def packaged(): called()
        def called(): leaf()
        def leaf(): ...
        def exported(): ...
        def plugin_one(): ...
        def only_tested(): ...
        def dead(): called()
        def recursive(): recursive()

        @functools.cache
        def dead_and_cached(): ...

        @router.get("/")
        def route(): ...

        def callback(): ...
        threading.Thread(target=callback)

        def by_string(): ...
        HANDLER = "app.code.by_string"

        class Client:
            def fetch(self): ...
            def _dead_helper(self): ...
            def __repr__(self): ...

        class Encoder(json.JSONEncoder):
            def default(self, value): ...
            def dead_method(self): ...

        class Visitor(ast.NodeVisitor):
            def visit_Name(self, node): ...

        class Page(View):
            def get_page(self): ...

        class Job(ABC):
            @abstractmethod
            def start(self): ...

        class Backup(Job):
            def start(self): ...

        class Readable(Protocol):
            def read_all(self): ...

        class Machine:
            def guessed(self): ...
            def on_start(self): ...
            def read_as_value(self): ...
            def spin(self): ...

        class Faster(Machine):
            def spin(self): ...

        class DeadClass: ...

        def _dispatch(job: Job, thing, event, reader: Readable):
            job.start()
            thing.guessed()
            getattr(thing, f"on_{event}")
            return thing.read_as_value, Encoder, Visitor, Faster()
        """,
    "tests/test_code.py": """
        import pytest, unittest
        from app.code import only_tested

        @pytest.fixture
        def spare(): ...

        def test_it(): only_tested()
        def dead_test_helper(): ...

        class Case(unittest.TestCase):
            def setUp(self): ...
            def test_more(self): ...
        """,
}


@pytest.fixture(scope="module")
def application(tmp_path_factory) -> Index:
    return indexed(tmp_path_factory.mktemp("application"), APPLICATION)


def listed(index, category, **options):
    answer = index.entry_points(category=category, limit=None, **options)
    return {entry.symbol.qualified_name for entry in answer.entry_points}


@pytest.mark.parametrize(
    ("category", "expected"),
    [
        ("script", "main packaged <module>"),
        ("test", "spare test_it Case.setUp Case.test_more"),
        ("public", "exported Client.fetch"),
        (
            "framework",
            "by_string plugin_one route callback Client.__repr__ Encoder.default Visitor.visit_Name"
            " Page.get_page",
        ),
        ("uncertain", "Machine.on_start Machine.read_as_value"),
        (
            "unused",
            "dead recursive dead_and_cached Client._dead_helper Encoder.dead_method DeadClass"
            " Machine.spin Faster.spin dead_test_helper",
        ),
    ],
)
def test_categories(application, category, expected):
    assert listed(application, category) == set(expected.split())


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"a.py": "def make(): ...\nAPP = 'a:make(1)'"}, "named in a string at a.py:2"),
        (
            {"a.py": "class V:\n    def purge(self): ...\nV().verb = 'PURGE'"},
            "named in capitals in a string at a.py:3",
        ),
        ({"a.py": "def f(): ...\nVIEW = __name__ + '.f'"}, "named in a string at a.py:2"),
        (
            {"a.py": "class C:\n    def size(self): ...\nC(), unknown.part.size"},
            "an attribute of its name is read at a.py:3",
        ),
        (
            {
                "app/a.py": "class C:\n    def size(self): ...\nC()",
                "app/templates/app/c.html": "a.b {% if c.size %}",
            },
            "an attribute of its name is read at app/templates/app/c.html",
        ),
        ({"docs/conf.py": "def setup(app): ..."}, "called by the tool that reads this file"),
        (
            {
                "a.py": "import click\ndef f(context: click.Context): context.exit()\nf(None)",
                "test_a.py": "class Fake:\n    def exit(self): ...\nFake()",
            },
            "calls bear its name, and a test's class may stand in for theirs",
        ),
    ],
)
def test_what_is_found_by_its_name_is_not_unused(tmp_path, files, why):
    (entry,) = indexed(tmp_path, files).entry_points().entry_points
    assert entry.why == why


def test_without_tests_what_only_they_call_is_unused(application):
    before, after = listed(application, "unused"), listed(application, "unused", tests=False)
    assert (after - before, before - after) == ({"only_tested"}, {"dead_test_helper"})


def test_a_guess_that_is_not_counted_leaves_doubt(tmp_path):
    source = """
        class Lathe:
            def spin(self): ...
        class Wheel:
            def spin(self): ...
        def use(thing): thing.spin()
        use(unknown), Lathe(), Wheel()
        """
    index = indexed(tmp_path, {"a.py": source})
    assert listed(index, "uncertain") == set()
    assert listed(index, "uncertain", min_confidence="probable") == {"Lathe.spin", "Wheel.spin"}


def test_the_largest_call_tree_is_first(shop):
    answer = shop.entry_points()
    assert (answer.entry_points[0].symbol.qualified_name, answer.entry_points[0].reach) == (
        "main",
        14,
    )
    assert answer.total == sum(answer.by_category.values())
    with pytest.raises(QueryError):
        shop.entry_points(category="dead")


@given(st.dictionaries(st.integers(0, 12), st.sets(st.integers(0, 12), max_size=3)))
def test_reach_equals_a_walk_from_each_root(graph):
    def walk(root):
        seen = [root]
        for node in seen:
            seen += graph.get(node, set()) - set(seen)
        return len(seen) - 1

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reach, "_WINDOW", 3)
        assert reach.reach_sizes(graph, list(graph)) == {root: walk(root) for root in graph}


def test_setup_cfg_declares_entry_points_in_their_section_only(tmp_path):
    setup = """
        [metadata]
        description = 100% sure
        url = app:described
        [options.entry_points]
        console_scripts =
            spaced = app : spaced [extra]
            # old = app:commented
        gui_scripts: inline=app:inline
        """
    names = "described", "spaced", "commented", "inline"
    code = "".join(f"def {name}(): ...\n" for name in names)
    found = indexed(tmp_path, {"setup.cfg": setup, "app.py": code}).entry_points(category="script")
    assert {entry.symbol.qualified_name for entry in found.entry_points} == {"spaced", "inline"}
