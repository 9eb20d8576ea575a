"""An answer says what it could not see, and is quiet when it saw everything."""

import os
import sqlite3
from contextlib import closing

import pytest

from indexer import Hidden, Index, UnknownSymbolError
from tests.query.support import indexed, replace, write

HOOKS = """
    import ast, functools, pdb, threading, typing, unittest
    from web import View, route

    def helper(): ...
    def start(): Job().start()

    class Job(threading.Thread):
        def __init__(self): ...
        def run(self): helper()
        def own(self): ...
        def __len__(self): ...
    class Runs:
        def run(self): ...
        def get(self): ...
    class Mixed(Runs, threading.Thread): ...
    class Page(Runs, View):
        def __init__(self): ...
        def post(self): ...
        def __mangled(self): ...
    class Made(make_base()):
        def step(self): ...
    class Walker(ast.NodeVisitor):
        def visit_Name(self, node): ...
    class Debugger(pdb.Pdb):
        def do_greet(self, line): ...
    class Case(unittest.TestCase):
        def test_it(self): ...
    class Plain(typing.Generic[typing.AnyStr]):
        @property
        def size(self): ...
    @route("/")
    def home(): ...
    @route("/items")
    class Items:
        def __init__(self): ...
    @functools.lru_cache(3)
    def cached(): ...
    def __getattr__(name): ...
    class Menu:
        def choose(self, name): getattr(self, name)()
    class Lunch(Menu):
        def soup(self): ...
"""
WHO_CALLS = [Index.callers, Index.connections, Index.graph, Index.impact]
DRAFT = {
    "vault.py": "def archive(): ...\ndef seal(): archive()\nclass Safe: ...\n",
    "draft.py": "from vault import archive\nclass Base: ...\ndef save():\n    archive(1 2)\n",
    "main.py": """
        import draft
        def main(): step()
        def step(): draft.save()
        class Sub(draft.Base): ...
    """,
}


def says(answer, *words):
    return not answer.complete and any(all(w in one for w in words) for one in answer.notices)


def is_quiet(answer):
    return answer.complete and not answer.notices


@pytest.fixture(scope="module")
def hooks(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("hooks"), {"app.py": HOOKS})


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("draft"), DRAFT)


@pytest.mark.parametrize(
    ("symbol", "why"),
    [
        ("Job.run", "threading.Thread"),
        ("Job.__len__", "Python calls"),
        ("__getattr__", "Python calls"),
        ("Runs.run", "threading.Thread"),
        ("Runs.get", "web.View"),
        ("Page.post", "web.View"),
        ("Page.__init__", "web.View"),
        ("Made.step", "an unknown base"),
        ("Walker.visit_Name", "ast.NodeVisitor"),
        ("Debugger.do_greet", "pdb.Pdb"),
        ("Case.test_it", "unittest.TestCase"),
        ("Lunch.soup", "a computed name in Menu.choose"),
        ("home", "@route"),
        ("Items", "@route"),
        ("Items.__init__", "@route"),
    ],
)
def test_what_outside_code_may_call_is_told(hooks, symbol, why):
    for question in WHO_CALLS:
        assert says(question(hooks, symbol), symbol, why), question
    assert says(hooks.path("helper", symbol), symbol, why)
    assert hooks.impact(symbol).lower_bound


@pytest.mark.parametrize("symbol", ["Job.own", "Job.__init__", "__mangled", "Plain.size", "cached"])
def test_what_only_the_workspace_calls_is_complete(hooks, symbol):
    for question in WHO_CALLS:
        assert is_quiet(question(hooks, symbol)), question


def test_a_hook_is_told_wherever_a_search_passes_it(hooks):
    assert is_quiet(hooks.callers("helper"))
    assert says(hooks.callers("helper", depth=2), "Job.run")
    assert says(hooks.graph("helper", depth=2), "Job.run")
    assert says(hooks.path("start", "helper"), "Job.run")
    assert is_quiet(hooks.callees("Job.run"))
    assert is_quiet(hooks.graph("Job.run", direction="callees"))
    assert is_quiet(hooks.show("Job.run"))


def test_a_change_to_a_mixed_in_hook_reaches_the_users_of_the_subclass(tmp_path):
    source = """
        import threading
        class Runs:
            def run(self): ...
        class Job(Runs, threading.Thread): ...
        def start(): Job().start()
    """
    reached = indexed(tmp_path, {"a.py": source}).impact("Runs.run").indirect_callers
    assert "start" in {one.qualified_name for one in reached}


def test_the_tests_that_a_search_passes_are_not_called_hooks(tmp_path):
    tests = """
        import a, unittest
        class Case(unittest.TestCase):
            def setUp(self): a.f()
            def test_f(self): a.f()
    """
    index = indexed(tmp_path, {"a.py": "def f(): ...\ndef g(): ...", "test_a.py": tests})
    for answer in index.connections("f"), index.graph("f", depth=2), index.path("g", "f"):
        assert is_quiet(answer)


def test_members_tell_of_an_outside_base(hooks):
    assert says(hooks.members("Page"), "web.View")
    assert is_quiet(hooks.members("Plain"))


def test_a_partly_parsed_file_is_named_by_each_answer_that_rests_on_it(draft):
    answers = [
        *(question(draft, "archive") for question in WHO_CALLS),
        draft.callers("archive", unresolved=True),
        draft.callees("save"),
        draft.callees("save", unresolved=True),
        draft.callees("main", depth=3),
        draft.graph("main", depth=3, direction="callees"),
        draft.path("main", "archive"),
        draft.definition("draft.py:4"),
        draft.definition(call="draft.save()", caller="step"),
        draft.show("save"),
        draft.members("Sub"),
        draft.search("archive"),
        draft.entry_points(),
        draft.entry_points(category="unused"),
    ]
    assert [answer for answer in answers if not says(answer, "draft.py")] == []
    with pytest.raises(UnknownSymbolError, match=r"draft\.py"):
        draft.show("absent")


def test_a_partly_parsed_file_is_not_named_where_it_cannot_matter(draft):
    answers = [
        draft.callees("main"),
        draft.path("seal", "archive"),
        draft.path("archive", "seal"),
        draft.definition("vault.py:2"),
        draft.show("seal"),
        draft.members("Safe"),
    ]
    assert [answer for answer in answers if not is_quiet(answer)] == []


def test_an_unread_test_file_does_not_matter_without_tests(tmp_path):
    index = indexed(tmp_path, {"a.py": "def f(): ...", "tests/test_a.py": "\0"})
    assert says(index.callers("f"), "tests/test_a.py")
    assert is_quiet(index.callers("f", tests=False))


def test_a_chain_may_pass_through_a_skipped_file(tmp_path):
    files = {"a.py": "import b\ndef f(): b.relay()\ndef g(): ...", "b.py": "\0"}
    assert not indexed(tmp_path, files).path("f", "g").complete


def test_hidden_calls_make_an_answer_incomplete_at_any_depth(shop):
    assert not shop.callers("by_length").complete
    assert shop.callers("by_length", references=True).complete
    assert not shop.connections("mystery").complete
    assert says(shop.graph("mystery"), "Left out: 1 call")
    assert shop.callers("round_price").complete
    assert says(shop.callers("round_price", depth=2), "deeper levels may lack 1")


def test_a_remark_leaves_an_answer_complete(shop):
    answer = shop.search("cart zebra")
    assert answer.notices and answer.complete


def test_source_from_a_stale_index_is_marked(tmp_path):
    indexed(tmp_path, {"a.py": "def one(): ...\ndef two(): one()\n", "b.py": "def same(): ..."})
    index = Index(tmp_path, auto_update=False)
    os.utime(tmp_path / "b.py", (0, 0))
    replace(tmp_path, "a.py", "def one", "def new(): ...\ndef one")
    for answer in index.show("two"), index.definition("a.py:2"), index.definition("a.py:3"):
        assert says(answer, "stale", "a.py")
    assert is_quiet(index.show("same"))
    with pytest.raises(UnknownSymbolError, match=r"stale.*a\.py"):
        index.show("new")
    assert is_quiet(Index(tmp_path).show("two"))


def test_a_save_during_the_catch_up_is_marked(tmp_path):
    def save(stage, *_):
        if stage == "writing":
            write(tmp_path, {"a.py": "# Moved.\ndef f(): ...\n"})

    indexed(tmp_path, {"a.py": "def f(): ...\n"})
    write(tmp_path, {"b.py": ""})
    assert says(Index(tmp_path, progress=save).show("f"), "stale", "a.py")


def test_a_call_with_an_outside_name_can_be_unresolved_too(tmp_path):
    source = "import orm\nclass User:\n    def token(self): ...\ndef login(): orm.token()\n"
    with closing(sqlite3.connect(indexed(tmp_path, {"a.py": source}).database)) as db, db:
        db.execute("UPDATE call_sites SET unresolved = 'unknown_receiver'")
    index = Index(tmp_path, auto_update=False)
    callees = index.callees("login")
    assert [call.callee for call in callees.calls] == ["orm.token"]
    assert callees.hidden == index.callers("User.token").hidden == Hidden(unresolved=1)
    assert [call.caller for call in index.callers("orm.token").calls] == ["login"]
    assert index.path("login", "orm.token").found
    assert (index.stats().outside, index.stats().unresolved) == (0, 1)
    assert index.impact("User.token").lower_bound
    assert not index.impact("orm.token").lower_bound
    found = index.definition("a.py:4")
    assert (found.outside, found.complete) == (("orm.token",), False)
