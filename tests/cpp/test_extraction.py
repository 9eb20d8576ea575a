"""What C and C++ files become, also as users really save them and when they are huge or broken."""

from random import Random

import pytest

from indexer.graph.rows import SymbolId
from indexer.languages.cpp.extract import extract
from indexer.languages.cpp.resolve.names import grading
from tests.cpp.cases import all_cases

SOURCE = """\
#include "shop.h"
// Holds what is to be paid.
// It is not thread-safe.
template <class T>
class Cart : public Base, std::exception {
 public:
  Cart() = default;
  virtual ~Cart();
  /** The sum, in cents. */
  virtual int total() const = 0;
  static Cart empty();
  void lost();
  FIELD(count)
};
namespace shop { namespace {
void log(const char* text /* größe */) { [] { puts("é"); log("é"); }(); }
} }
template <class T> Cart<T>::~Cart() {}
template <class T> Cart<T> Cart<T>::empty() { return {}; }
TEST(Cart, Empty) {}
"""
HEADER = "struct Base {};\n#define FIELD(x) int x() { return 0; }\n#define LIMIT 3\n"


@pytest.fixture
def shop(workspace):
    workspace.write("shop.h", HEADER)
    workspace.write("shop.cc", SOURCE)
    workspace.update()
    return workspace


def test_chunks(shop):
    assert shop.rows("SELECT chunk_id, traits FROM chunks ORDER BY file_id, start_line, id") == [
        ("shop.cc:1-20:module:<module>", None),
        ("shop.cc:4-14:class:Cart", "template"),
        ("shop.cc:7-7:method:Cart::Cart", "constructor"),
        ("shop.cc:10-10:method:Cart::total", "abstract virtual"),
        ("shop.cc:12-12:method:Cart::lost", "declaration"),
        ("shop.cc:13-13:method:Cart::count", "expanded"),
        ("shop.cc:15-17:namespace:shop", None),
        ("shop.cc:16-16:function:shop::log", "internal"),
        ("shop.cc:16-16:lambda:shop::log::<lambda>", None),
        ("shop.cc:18-18:method:Cart::~Cart", "destructor template virtual"),
        ("shop.cc:19-19:method:Cart::empty", "staticmethod template"),
        ("shop.cc:20-20:function:Cart.Empty", "test"),
        ("shop.h:1-3:module:<module>", None),
        ("shop.h:1-1:class:Base", None),
        ("shop.h:2-2:macro:FIELD", None),
    ]


def test_signatures_and_comments(shop):
    assert shop.rows("SELECT signature, docstring FROM chunks WHERE docstring NOT NULL") == [
        (
            "template <class T> class Cart : public Base, std::exception",
            "Holds what is to be paid.\nIt is not thread-safe.",
        ),
        ("virtual int total() const = 0", "The sum, in cents."),
    ]


def test_bases_includes_and_declarations(shop):
    bases = "SELECT position, name, outside_name FROM bases LEFT JOIN chunks ON id = base_id"
    assert shop.rows(bases) == [(0, "Base", None), (1, None, "std::exception")]
    included = "SELECT line, path FROM imports JOIN files ON id = imported_id"
    assert shop.rows(included) == [(1, "shop.h")]
    declared = "SELECT line, start_line FROM declarations JOIN chunks ON id = definition_id"
    assert sorted(shop.rows(declared)) == [(8, 18), (11, 19)]


def test_columns_count_utf8_bytes(shop):
    line = SOURCE.splitlines()[15].encode()
    start = line.rindex(b"log")
    assert shop.rows("SELECT col, end_col FROM call_sites WHERE name = 'log'") == [
        (start, line.index(b")", start) + 1)
    ]


@pytest.mark.parametrize(
    "saved",
    [
        SOURCE.encode("utf-8-sig"),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.removesuffix("\n").encode(),
    ],
    ids=["BOM", "CRLF", "CR", "no last line end"],
)
def test_a_file_as_editors_save_it_gives_the_same_rows(shop, saved):
    def rows():
        return {row for row in shop.graph() if row[0] != "files"}

    clean = rows()
    shop.write("shop.cc", saved)
    shop.update()
    assert rows() == clean


def test_another_encoding_costs_nothing_but_its_comments():
    text = "// Größe\nint size() { return size(); }\n"
    extraction = extract(text.encode("latin-1"), "c")
    assert (extraction.problem, extraction.facts.entries[0].spec.name) == (None, "size")


def test_utf16_is_refused_with_the_remedy():
    extraction = extract(SOURCE.encode("utf-16"), "cpp")
    assert extraction.facts is None
    assert "save it as UTF-8" in extraction.problem


def test_a_header_is_c_unless_it_needs_cpp_and_an_inc_must_start_as_c(workspace):
    files = {
        "plain.h": "struct list { int new; };\n",
        "classy.h": "class List {};\n",
        "table.inc": "/* Generated. */\nint table[2];\n",
        "page.inc": "<?php echo 1;\n",
    }
    for path, text in files.items():
        workspace.write(path, text)
    workspace.update()
    assert dict(workspace.rows("SELECT path, language || ' ' || status FROM files")) == {
        "plain.h": "c indexed",
        "classy.h": "cpp indexed",
        "table.inc": "c indexed",
    }


def test_errors_are_named_by_their_lines():
    problem = extract(b"int @;\n" * 7 + b"void f() {", "cpp").problem
    assert problem.startswith("its braces do not match; ")
    assert "line 1, 2, 3, 4, 5 and" in problem


def test_a_call_with_more_overloads_than_the_limit_says_that_it_is_unresolved(workspace):
    members = "".join(f"void put(T{n}) {{}}\n" for n in range(300))
    workspace.write("a.cc", f"struct S {{{members}}};\nvoid run(S s) {{ s.put(1); }}")
    workspace.update()
    assert workspace.rows("SELECT name, unresolved FROM call_sites") == [("put", "unknown_callee")]


def test_many_overloads_each_find_their_definition(workspace):
    types = "".join(f"struct T{n} {{}}; void put(T{n});\n" for n in range(70))
    bodies = "".join(f"void put(T{n}) {{}}\n" for n in range(70))
    workspace.write("a.cc", f"{types}{bodies}void run(T5 five) {{ put(five); }}")
    workspace.update()
    edges = workspace.rows("SELECT callee_chunk_id, confidence FROM call_edges")
    assert edges == [("a.cc:76-76:function:put", "certain")]


def test_long_chains_and_deep_nests_are_read(workspace):
    chain = "struct S { S& m() { return *this; } };\nvoid f(S s) { s" + ".m()" * 2000 + "; }\n"
    workspace.write("chain.cc", chain)
    workspace.write("nest.cc", "namespace a {" * 500 + "}" * 500)
    workspace.update()
    assert workspace.rows("SELECT count(*) FROM call_edges") == [(2000,)]
    assert workspace.rows("SELECT path FROM files WHERE status = 'partial'") == [("nest.cc",)]


def test_no_damage_to_a_case_is_a_fault_of_ours(workspace):
    random = Random(0)
    for number, case in enumerate(all_cases()):
        for path, text in case.files.items():
            for _ in range(3):
                at = random.randrange(len(text))
                junk = random.choice(
                    ["", "", "(", ")", "{", "}", "<", ">", ";", "::", "#", '"', "*"]
                )
                text = text[:at] + junk + text[at + random.randrange(12) :]
            workspace.write(f"{number}/{path}", text)
    workspace.update()
    assert workspace.rows("SELECT path, detail FROM files WHERE detail LIKE '%fault%'") == []


def test_a_candidate_that_is_no_chunk_costs_only_its_file(workspace, monkeypatch):
    monkeypatch.setattr(grading, "symbol_of", lambda one: SymbolId(one.path, "lost"))
    workspace.write("a.cc", "void f() { f(); }")
    workspace.write("b.cc", "void g() { puts(0); }")
    workspace.update()
    assert workspace.rows("SELECT path FROM files WHERE detail LIKE 'a fault%'") == [("a.cc",)]
    assert workspace.rows("SELECT name FROM call_sites") == [("puts",)]
