import asyncio
import json

import pytest
from click.testing import CliRunner

from indexer import Index
from indexer.api.editing import EditorIndex
from indexer.cli import cli
from indexer.mcp_server.replies import Replies
from indexer.mcp_server.tools import Tools
from indexer.query.editing.answers import Cursor
from indexer.query.plain import plain
from tests.query.support import place, write


@pytest.mark.parametrize(
    ("call", "sources"),
    [
        ("db->Get(k)", ["int MemoryDB::Get(const Slice& key) {\n  return Hash(1);\n}"]),
        ("int found = db->Get(k);", ["int MemoryDB::Get("]),
        ("db->Get(k);  // Twice (or so).", ["int MemoryDB::Get("]),
        ('Slice name("a",', ["Slice::Slice(const char* text, int size)"]),
        ("(*next)(3)", ["int operator()"]),
        ("steps[found](4)", ["template <class T>"]),
        ("db->Flush", ["void DB::Flush() {}"]),
        ('Slice name("a", 1);', ["Slice::Slice(const char* text, int size)"]),
        ("Range* range = new Range();", ["struct Range { int first; };"]),
        ("Twice<int>(name[0])", ["template <class T>\nT Twice(T value)"]),
        ("if (name == k)", ["friend bool operator=="]),
        ("name[0]", ["char operator[]"]),
        ("name(2)", ["int operator()"]),
        ("delete db;", ["virtual ~DB() {}"]),
    ],
)
def test_definition_gives_what_a_call_runs(store, call, sources):
    answer = store.definition(call=call, caller="Server::Handle")
    assert not answer.guess
    found = [one.source.lstrip() for one in answer.definitions]
    assert [text[: len(start)] for text, start in zip(found, sources, strict=True)] == sources


def test_members_are_found_in_and_out_of_line(store):
    def members(symbol, kind=None):
        found = store.members(symbol, kind=kind).matches
        return [(one.symbol.qualified_name, one.symbol.path) for one in found]

    assert members("Slice", "constructor") == [
        ("kv::Slice::Slice", "include/db.h"),
        ("kv::Slice::Slice", "src/db.cc"),
    ]
    assert members("Slice", "destructor") == [("kv::Slice::~Slice", "src/db.cc")]
    assert "kv::operator==" not in dict(members("Slice"))
    assert set(dict(members("MemoryDB"))) == {
        *("kv::MemoryDB::MemoryDB", "kv::MemoryDB::Get", "kv::MemoryDB::Seek"),
        *("kv::DB::Flush", "kv::DB::Missing", "kv::DB::version"),
    }
    assert "implicit" in store.members("MemoryDB", kind="destructor").notices[0]
    assert "kv::Twice" in dict(members("kv"))


def test_only_the_virtual_overload_is_overridden(store):
    above = store.hierarchy("MemoryDB::Get").ancestors
    assert [(one.name, one.symbol.path) for one in above] == [("kv::DB::Get", "include/db.h")]
    assert not store.hierarchy("DB::Get(Slice, int)").descendants
    assert [one.name for one in store.hierarchy("DB::Seek").descendants] == ["kv::MemoryDB::Seek"]


def test_path_references_and_search(store):
    assert store.compare("DB::Flush").agreed
    hops = store.path("server.cc:main", "Hash(int)").hops
    assert [hop.callee for hop in hops] == ["Server::Handle", "kv::MemoryDB::Get", "kv::Hash"]
    assert [use.user for use in store.references("DB::Flush").references] == ["Server::Handle"]
    assert store.search("Slice").matches[0].symbol.kind == "class"
    assert not store.search("Slice", language="c").matches


@pytest.mark.parametrize(
    ("symbol", "words"),
    [
        ("Range", "is a type"),
        ("Slice::Slice", "a conversion"),
        ("~Slice", "a member, a base"),
        ("operator bool", "is an operator"),
        ("on_close", "HANDLER may paste"),
        ("HANDLER", "are not recorded"),
    ],
)
def test_callers_say_what_is_not_recorded(store, symbol, words):
    answer = store.callers(symbol)
    assert not answer.complete
    assert any(words in notice for notice in answer.notices)


def test_the_callers_of_a_plain_function_are_complete(store):
    assert store.callers("DB::Flush").complete


def test_dead_code_spares_what_may_be_used_unseen(store):
    found = store.entry_points(limit=None).entry_points
    roles = {one.symbol.qualified_name: one for one in found}
    by_category = {}
    for name, one in roles.items():
        by_category.setdefault(one.category, set()).add(name)
    assert by_category["unused"] == {"dead", "only_for_dead", "Server::Forgotten"}
    assert by_category["uncertain"] >= {"on_close", "in_fragment", "early", "for_windows"}
    assert by_category["framework"] >= {"PyInit_kv", "kept"}
    assert by_category["test"] >= {"DBTest.Retries", "Lookup.Once", "DBTest::SetUp"}
    assert roles["only_for_dead"].used_by == ("src/util.c:dead",)
    assert [one.symbol.path for one in found if one.category == "script"] == ["src/server.cc"]
    in_c = store.entry_points(category="unused", language="c").entry_points
    assert {one.symbol.qualified_name for one in in_c} == {"dead", "only_for_dead"}


def test_only_a_library_keeps_what_others_can_link_to(tmp_path):
    files = {
        "a.h": "int offered(void);\n#define JOIN(a, b) a##b\n#define GET(x) JOIN(get_, x)\n",
        "a.c": """
            #include "a.h"
            int offered(void) { return sizeof(GET(size)); }
            int linkable(void) { return 0; }
            int held(void) { return 0; }
            int (*table[])(void) = {held};
            static int get_size(void) { return 0; }
            """,
    }
    index = Index(write(tmp_path, files))

    def categories():
        return {e.symbol.qualified_name: e.category for e in index.entry_points().entry_points}

    always = {"held": "framework", "get_size": "uncertain"}
    assert categories() == {"offered": "public", "linkable": "uncertain", **always}
    write(tmp_path, {"pyproject.toml": '[tool.indexer]\nproject-kind = "application"\n'})
    assert categories() == {"offered": "unused", "linkable": "unused", **always}


def test_a_cursor_on_a_prototype_leads_to_the_definition(store):
    editor = EditorIndex(store.root, None, "probable", lambda *_: None)
    line = int(place(store.root, "include/db.h", "void Flush").split(":")[1])
    (item,) = editor.items_at({}, Cursor("include/db.h", line - 1, 9)).items
    assert (item.symbol.qualified_name, item.symbol.path) == ("kv::DB::Flush", "src/db.cc")


def test_commands_and_tools_take_a_language(store):
    def run(*arguments):
        return CliRunner().invoke(cli, [*arguments, "-C", str(store.root)])

    assert "linkable" in run("callees", "main", "--language", "c").output
    assert run("impact", "--diff", "--language", "c").exit_code == 2
    replies = Replies(plain)
    reply = asyncio.run(Tools(store, replies).list_calls("main", "callees", language="c"))
    replies.close()
    assert [call["callee"] for call in json.loads(reply)["calls"]] == ["linkable"]


def test_sql_leads_from_a_class_to_its_out_of_line_members(store):
    rows = store.sql(
        "SELECT m.name FROM declarations d JOIN chunks c ON c.id = d.scope_id"
        " JOIN chunks m ON m.id = d.definition_id WHERE c.name = 'DB' ORDER BY d.line"
    ).rows
    assert rows == (("Get",), ("Flush",))
