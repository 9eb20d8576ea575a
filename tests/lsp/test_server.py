"""The language server, as a real process. Most tests share one, and leave its files unchanged."""

import subprocess
import sys

import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from indexer import Index
from indexer.api.pulse import Work, work_on
from indexer.daemon import daemon_status
from tests.lsp.editor import Editor
from tests.query.support import SHOP, write

FILES = SHOP | {
    "shop/tags.py": """
        from shop.cart import round_price

        RATE = 2
        SPARE = 3
        \f
        def prix_réduit(x):
            return "🛒🛒é", round_price(x * RATE), round_price(x)


        def never(): return sorted([], key=lambda x: prix_réduit(x))


        print(prix_réduit(1))
        """,
    "shop/label.py": "class Label:\n    def __repr__(self): ...\n",
    "native/till.h": """
        namespace shop {
        struct Till {
          virtual int add(int cents);
          virtual int add(const char* code);
        };
        }
        """,
    "native/till.cc": """
        #include "till.h"
        namespace shop {
        int Till::add(int cents) { return cents; }
        int Till::add(const char* code) { return 0; }
        struct Spy : Till { int add(int cents) override { return 1; } };
        int scan() { Till t; /* 🛒 */ return t.add("é") + t.add("x"); }
        int pay() { Till till; return till.add(5); }
        }
        """,
}
BAD = "[tool.indexer]\nexclude = 1\n"
CART, JOBS, SERVICE, TAGS = (f"shop/{name}.py" for name in ("cart", "jobs", "service", "tags"))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    editor = Editor(write(tmp_path_factory.mktemp("a shop é #%41"), FILES))
    editor.first_answer = editor.prepare(CART, "def to|tal")
    # Whichever test comes first, it finds an index and this server's daemon.
    database = Index(editor.root).database
    editor.wait_until(lambda: work_on(database).is_watched)
    yield editor
    assert daemon_status(database).started_by == "lsp"
    code, complaints = editor.quit()
    assert (code, daemon_status(database)) == (0, None), complaints


@pytest.fixture
def editor(running):
    yield running
    for path in list(running.buffers):
        running.close(path)


def test_the_first_build_is_shown_and_a_question_waits_for_it(editor):
    assert editor.first_answer[0].name == "Cart.total"
    editor.wait_until(lambda: "end" in [one.value["kind"] for one in editor.heard[types.PROGRESS]])
    assert editor.heard[types.PROGRESS][0].value["title"] == "Indexing"


def test_it_leaves_to_a_type_checker_what_that_does(editor):
    offered = editor.capabilities
    assert not (offered.definition_provider or offered.hover_provider or offered.rename_provider)
    assert offered.call_hierarchy_provider and offered.type_hierarchy_provider


def test_incoming_calls_say_what_is_not_shown(editor):
    assert editor.incoming(CART, "def total|") == {
        "GiftCart.wrap": ["shop/cart.py:38 return self.[total]()"],
        "checkout": ["shop/service.py:20 Service().add(cart.[total]())"],
        "test_total": ["tests/test_cart.py:5 assert Cart().[total]() == 0"],
    }
    assert editor.shown == "indexer: Not shown: 1 less sure result."
    assert editor.incoming(JOBS, "def by_|length") == {}
    assert editor.shown == "indexer: Not shown: 1 reference."


def test_a_module_and_the_host_of_a_lambda_are_callers(editor):
    assert list(editor.incoming(TAGS, "def prix_ré|duit")) == ["never", TAGS]


def test_outgoing_calls_say_which_are_not_certain(editor):
    (item,) = editor.prepare(JOBS, "    |launch(Backup")
    assert editor.see(item.uri, item.selection_range) == "shop/jobs.py:19 def [launch](job: Job):"
    assert (item.range.start.line, item.range.end.line) == (18, 19)
    params = types.CallHierarchyOutgoingCallsParams(item)
    calls = editor.request(types.CALL_HIERARCHY_OUTGOING_CALLS, params)
    assert [call.to.name for call in calls] == [
        "Backup.start (probable)",
        "Report.start (probable)",
    ]
    assert editor.see(item.uri, calls[0].from_ranges[0]) == "shop/jobs.py:20 return job.[start]()"


@pytest.mark.parametrize(
    ("name", "marked", "meant"),
    [
        (CART, "def is_|empty", "Cart.is_empty"),
        (SERVICE, "checkout(|Cart())", "Cart"),
        (SERVICE, "import Cart, Gift|Cart", "GiftCart"),
        (SERVICE, "thing.to|tal", "Cart.total (possible)"),
        (JOBS, "job.st|art", "Job.start (probable)"),
        (JOBS, "key=by_length|", "by_length"),
    ],
)
def test_a_cursor_means_what_the_code_names(editor, name, marked, meant):
    assert [item.name for item in editor.prepare(name, marked)] == [meant]


@pytest.mark.parametrize(
    ("name", "marked", "why"),
    [
        (SERVICE, "subprocess.r|un", "subprocess.run is defined outside the workspace"),
        (SERVICE, "mystery(th|ing)", "thing is no function"),
        (TAGS, "x * RA|TE", "RATE is a variable"),
    ],
)
def test_a_cursor_with_no_hierarchy_is_told_why(editor, name, marked, why):
    assert editor.prepare(name, marked) is None
    assert why in editor.shown


def test_type_hierarchy(editor):
    def relatives(marked):
        params = types.TypeHierarchyPrepareParams(**editor.at(JOBS, marked))
        (item,) = editor.request(types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY, params)
        below = editor.request(
            types.TYPE_HIERARCHY_SUBTYPES, types.TypeHierarchySubtypesParams(item)
        )
        above = editor.request(
            types.TYPE_HIERARCHY_SUPERTYPES, types.TypeHierarchySupertypesParams(item)
        )
        return [one.name for one in above], [one.name for one in below]

    assert relatives("class Backup(J|ob)") == ([], ["Backup", "Report"])
    assert "Outside the workspace: abc.ABC" in editor.shown
    assert relatives("class Re|port") == (["Job"], [])
    assert relatives("def st|art(self):\n        return") == (["Job.start"], [])
    params = types.TypeHierarchyPrepareParams(**editor.at(JOBS, "def la|unch"))
    assert editor.request(types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY, params) is None
    assert "Only a class or a method" in editor.shown


def test_implementations(editor):
    both = ["shop/jobs.py:10 def [start](self):", "shop/jobs.py:15 def [start](self):"]
    assert editor.implementations(JOBS, "job.|start") == both
    assert editor.shown == "indexer: Of 2 found, not certain: 2 probable."
    assert editor.implementations(JOBS, "def |start(self): ...") == both
    assert editor.shown == ""
    assert editor.implementations(SERVICE, "|GiftCart()") == [
        "shop/cart.py:17 def [__init__](self):"
    ]
    assert editor.implementations(SERVICE, "thing.|total") == ["shop/cart.py:23 def [total](self):"]
    assert "1 possible" in editor.shown


def test_references_to_a_field_and_a_constant(editor):
    assert editor.references(CART, "not self.it|ems", with_definition=True) == [
        "shop/cart.py:18 self.[items] = []",
        "shop/cart.py:21 self.[items].append(Item(price))",
        "shop/cart.py:25 return round_price(sum(item.price for item in self.[items]))",
        "shop/cart.py:29 return not self.[items]",
    ]
    assert editor.references(TAGS, "R|ATE = 2") == [
        'shop/tags.py:7 return "🛒🛒é", round_price(x * [RATE]), round_price(x)'
    ]


def test_positions_count_utf_16_and_no_form_feed(editor):
    assert editor.references(TAGS, "RATE), |round_price", with_definition=True) == [
        "shop/cart.py:4 def [round_price](amount):",
        "shop/cart.py:25 return [round_price](sum(item.price for item in self.items))",
        'shop/tags.py:7 return "🛒🛒é", [round_price](x * RATE), round_price(x)',
        'shop/tags.py:7 return "🛒🛒é", round_price(x * RATE), [round_price](x)',
    ]


def test_positions_follow_unsaved_edits(editor):
    editor.type(CART, "from dataclasses", "# 🛒\n\n\nfrom dataclasses")
    editor.type(CART, "return round_price(sum(item.price for item in self.items))", "return 0")
    editor.type(TAGS, '    return "🛒🛒é", ', '    if x:\n        return "🛒", 0,\\\n  ')
    assert editor.incoming(CART, "def round_|price") == {
        "prix_réduit": [
            "shop/tags.py:9 [round_price](x * RATE), round_price(x)",
            "shop/tags.py:9 round_price(x * RATE), [round_price](x)",
        ]
    }
    editor.type(CART, "return 0", "return round(0)")
    assert editor.prepare(CART, "rou|nd(0)") is None
    assert "Save the file first" in editor.shown


def test_workspace_symbols_match_names_and_not_docstrings(editor):
    def symbols(query):
        found = editor.request(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams(query))
        return [(one.name, editor.see(one.location.uri, one.location.range)) for one in found]

    assert symbols("Cart.is_emp") == [("Cart.is_empty", "shop/cart.py:28 def [is_empty](self):")]
    assert symbols("cents") == symbols("") == []


def test_a_lens_counts_callers_and_tests_and_leads_to_them(editor):
    lenses = editor.lenses(CART) + editor.lenses(JOBS)
    titles = [(lens.range.start.line + 1, lens.command.title) for lens in lenses]
    assert {
        (20, "no known caller"),
        (23, "2 callers, 1 possible call"),
        (23, "1 direct test"),
        (32, "no known caller but tests"),
        (10, "1 caller (probable)"),
        (23, "no known caller, 1 reference"),
    } <= set(titles)
    assert not editor.lenses("tests/test_cart.py")
    (special,) = editor.lenses("shop/label.py")
    assert special.command.title == "no known caller, may run with no written call"
    for title, place in {
        "2 callers, 1 possible call": "shop/service.py:20 Service().add(cart.[total]())",
        "1 direct test": "tests/test_cart.py:5 assert Cart().[total]() == 0",
    }.items():
        of_total = (lens.command for lens in lenses if lens.range.start.line + 1 == 23)
        command = next(one for one in of_total if one.title == title)
        params = types.ExecuteCommandParams(command.command, command.arguments)
        editor.request(types.WORKSPACE_EXECUTE_COMMAND, params)
        opened = editor.heard[types.WINDOW_SHOW_DOCUMENT][-1]
        assert editor.see(opened.uri, opened.selection) == place


def test_unused_code_is_faded_and_follows_typing_and_saves(editor):
    def faded():
        return sorted(hint.range.start.line + 1 for hint in editor.hints(TAGS))

    original = editor.text(TAGS)
    editor.open(TAGS)
    editor.wait_until(lambda: faded() == [4, 10])
    for hint in editor.hints(TAGS):
        assert (hint.severity, list(hint.tags)) == (4, [types.DiagnosticTag.Unnecessary])
    assert editor.hints(TAGS)[0].message == "never is unused: nothing calls it or refers to it."
    editor.type(TAGS, "RATE = 2", "\nRATE = 2")
    editor.wait_until(lambda: faded() == [5, 11])
    renewals = len(editor.heard[types.WORKSPACE_CODE_LENS_REFRESH])
    editor.type(TAGS, "print(", "never()\nprint(")
    editor.save(TAGS)
    assert editor.incoming(TAGS, "def ne|ver") == {TAGS: ["shop/tags.py:14 [never]()"]}
    editor.wait_until(lambda: faded() == [5])
    assert len(editor.heard[types.WORKSPACE_CODE_LENS_REFRESH]) > renewals
    editor.close(TAGS)
    editor.wait_until(lambda: faded() == [])
    # Another program's save, of which the editor says nothing.
    (editor.root / TAGS).write_bytes(original.encode())
    assert editor.incoming(TAGS, "def ne|ver") == {}


def test_a_stale_index_is_said_until_the_daemon_has_recovered(editor):
    """The editor reports no save of the settings, which are in another language."""
    database, settings = Index(editor.root).database, editor.root / "pyproject.toml"
    settings.write_text(BAD)
    try:
        editor.wait_until(lambda: work_on(database).problem)
        assert editor.prepare(CART, "def to|tal")
        assert "may be stale" in editor.shown
    finally:
        settings.unlink()
    editor.wait_until(lambda: work_on(database) == Work(is_watched=True))
    assert editor.prepare(CART, "def to|tal")
    assert editor.shown == ""


def test_an_overload_is_one_symbol_with_its_declaration(editor):
    header, source = "native/till.h", "native/till.cc"
    assert list(editor.incoming(header, "int a|dd(int")) == ["shop::pay(void)"]
    assert editor.references(source, 't.|add("x")', with_definition=True) == [
        "native/till.cc:4 int Till::[add](const char* code) { return 0; }",
        "native/till.h:4 virtual int [add](const char* code);",
        'native/till.cc:6 int scan() { Till t; /* 🛒 */ return t.[add]("é") + t.add("x"); }',
        'native/till.cc:6 int scan() { Till t; /* 🛒 */ return t.add("é") + t.[add]("x"); }',
    ]
    assert editor.implementations(source, "Till::a|dd(int") == [
        "native/till.cc:5 struct Spy : Till { int [add](int cents) override { return 1; } };"
    ]
    assert [lens.command.title for lens in editor.lenses(source)][:2] == ["1 caller", "1 caller"]


def test_another_servers_item_is_known_by_its_place(editor):
    (item,) = editor.prepare(CART, "def round_|price")
    item.data = "theirs"
    params = types.CallHierarchyIncomingCallsParams(item)
    assert len(editor.request(types.CALL_HIERARCHY_INCOMING_CALLS, params)) == 2
    item.selection_range.start.character = 0
    with pytest.raises(JsonRpcException, match="def is no function"):
        editor.request(types.CALL_HIERARCHY_INCOMING_CALLS, params)


def test_what_the_index_lacks_gets_a_sentence(editor, tmp_path):
    (item,) = editor.prepare(CART, "def to|tal")
    item.data = {"indexer": item.data["indexer"].replace("total", "gone")}
    with pytest.raises(
        JsonRpcException, match=r"^No function, class or module is named Cart\.gone"
    ):
        editor.request(
            types.CALL_HIERARCHY_INCOMING_CALLS, types.CallHierarchyIncomingCallsParams(item)
        )
    for name, why in (tmp_path / "far.py", "outside the workspace"), ("new.py", "not in the index"):
        editor.buffers[editor.root / name] = "def f(): ..."
        editor.open(name)
        assert editor.prepare(name, "def |f") is None
        assert why in editor.shown
        assert not editor.lenses(name)


def test_folders_come_and_go_and_the_server_ends_with_its_input(running, tmp_path):
    """The first folder is a link into a workspace that another server keeps current."""
    (link := tmp_path / "link").symlink_to(running.root)
    other = write(tmp_path / "other", {"a.py": "def total(): ...\n", "pyproject.toml": BAD})
    arguments = "--min-confidence", "possible", "--stdio"
    editor = Editor(link / "shop", other, arguments=arguments, encoding="utf-8")
    editor.root = link
    assert "mystery (possible)" in editor.incoming(CART, "def to|tal")
    assert editor.references(TAGS, "x * |RATE")[0].endswith("(x * [RATE]), round_price(x)")

    def folders():
        found = editor.request(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams("total"))
        return {one.location.uri.removeprefix(tmp_path.as_uri()).split("/")[1] for one in found}

    assert folders() == {"link"}
    assert len([text for text in editor.warnings if "exclude" in text]) == 1
    (other / "pyproject.toml").unlink()
    assert folders() == {"link", "other"}
    editor.open(other / "a.py")
    editor.wait_until(lambda: editor.hints(other / "a.py"))
    change = types.WorkspaceFoldersChangeEvent([], [types.WorkspaceFolder(other.as_uri(), "other")])
    editor.notify(
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, types.DidChangeWorkspaceFoldersParams(change)
    )
    assert folders() == {"link"}
    assert not editor.hints(other / "a.py")
    children = psutil.Process(editor.process.pid).children()
    editor.process.stdin.close()
    assert editor.end() == (1, "")
    assert children and not any(child.is_running() for child in children)


@pytest.mark.skipif(sys.platform == "win32", reason="Only standard input is watched there.")
def test_it_indexes_no_folder_that_was_not_opened_and_ends_with_the_editor(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        editor = Editor(cwd=tmp_path, process_id=process.pid)
        editor.wait_until(lambda: "is not taken for a project" in "".join(editor.warnings))
        assert not editor.request(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams("a"))
        process.kill()
    assert editor.end() == (1, "")
    assert not list(tmp_path.iterdir())
