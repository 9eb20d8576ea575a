import pytest

from tests.cpp.query.support import STORE
from tests.query.support import commit, indexed, replace, write

RETRIES, ONCE = "tests/db_test.cc::DBTest.Retries", "tests/db_test.cc::Lookup.Once"


@pytest.fixture
def edit(store):
    def edit(path, old, new):
        replace(store.root, path, old, new)
        return store.diff_impact(limit=None)

    yield edit
    write(store.root, STORE)


def changed(answer):
    return [(one.qualified_name, one.start_line) for one in answer.changed]


def test_impact_names_the_tests_and_gives_none_to_a_runner(store):
    answer = store.impact("Hash(int)")
    assert (answer.affected_tests, answer.selection) == ((ONCE,), ())
    assert store.impact("DBTest::SetUp").affected_tests == (RETRIES,)
    assert store.impact("linkable").affected_tests == ("tests/util_test.c",)
    assert "src/server.cc" in store.impact("include/api.h").affected_files


def test_a_change_to_one_overload_in_a_namespace_that_a_macro_opens(edit):
    answer = edit("src/db.cc", "return 7;", "return 8;")
    assert changed(answer) == [("kv::Hash", 4)]
    assert (answer.affected_tests, answer.removed) == ((RETRIES,), ())


def test_a_removed_overload_affects_the_callers_of_the_others(edit):
    answer = edit("src/db.cc", "static int Hash(const char* text) { return 7; }\n", "")
    assert (answer.removed, answer.changed) == (("src/db.cc:Hash(const char*)",), ())
    assert RETRIES in answer.affected_tests


def test_a_removed_definition_breaks_the_calls_of_its_prototype(edit):
    answer = edit("src/db.cc", "void DB::Flush() {}\n", "")
    assert [call.caller for call in answer.broken_calls] == ["Server::Handle"]


def test_a_removed_function_breaks_its_calls(edit):
    answer = edit("src/util.c", "static int only_for_dead(void) { return 1; }\n", "")
    assert [call.caller for call in answer.broken_calls] == ["dead"]


def test_a_new_parameter_breaks_the_calls_that_no_longer_lead_to_the_function(tmp_path):
    files = {
        "api.h": "int both(int a);\nint left(int a);\nstruct Box { int get(int a); };\n",
        "api.cc": """
            #include "api.h"
            int both(int a) { return a; }
            int left(int a) { return a; }
            int Box::get(int a) { return a; }
            static int close(int a) { return a; }
            static int optional(int n) { return n; }
            int own() { return close(1) + optional(1); }
            """,
        "use.cc": '#include "api.h"\nint use() { return both(1) + left(1) + close(1); }\n',
        "box.cc": '#include "api.h"\nint method(Box box) { return box.get(1); }\n',
    }
    index = indexed(tmp_path, files)
    commit(index.root)
    source = (tmp_path / "api.cc").read_text().replace("(int a)", "(int a, int b)")
    source = source.replace("(int n)", "(int n, int m = 0)")
    header = files["api.h"].replace("(int a)", "(int a, int b)")
    write(tmp_path, {"api.cc": source, "api.h": header.replace("left(int a, int b", "left(int a")})
    answer = index.diff_impact()
    assert {(call.caller, call.callee) for call in answer.broken_calls} == {
        ("own", "close"),
        ("use", "both"),
        ("use", "left"),
    }
    assert any("check the rest with `indexer callers`" in one for one in answer.notices)


def test_a_function_in_a_header_reaches_only_its_callers(edit):
    answer = edit("include/db.h", "value + value", "value * 2")
    assert answer.affected_files == ("include/db.h", "src/server.cc")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("include/api.h", "LIMIT 8", "LIMIT 9"),
        ("include/db.h", "int size_;", "long size_;"),
        ("include/db.h", "<string>", "<vector>"),
    ],
)
def test_the_rest_of_a_header_reaches_all_that_include_it(edit, path, old, new):
    answer = edit(path, old, new)
    assert {RETRIES, ONCE} <= set(answer.affected_tests)
    assert ("src/util.c" in answer.affected_files) == (path == "include/api.h")


def test_a_deleted_header_reaches_all_that_included_it(store, edit):
    (store.root / "include/api.h").unlink()
    assert {"src/util.c", "tests/db_test.cc"} <= set(store.diff_impact().affected_files)


def test_a_comment_changes_nothing(edit):
    answer = edit(
        "include/db.h", "class DB {", "/* A store\n * of keys. */\nclass DB {  // Abstract."
    )
    assert not any(answer.totals.values())


def test_a_change_to_the_build_affects_every_test(store):
    build = write(store.root, {"CMakeLists.txt": "project(kv)\n"}) / "CMakeLists.txt"
    answer = store.diff_impact()
    build.unlink()
    assert answer.affected_tests == (RETRIES, ONCE, "tests/util_test.c")
