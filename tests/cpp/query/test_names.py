import pytest

from indexer import AmbiguousSymbolError, QueryError, UnknownSymbolError
from indexer.languages.cpp.conventions.overloads import of_signature
from tests.query.support import place


@pytest.mark.parametrize(
    ("symbol", "source"),
    [
        ("Flush", "void DB::Flush"),
        ("DB::Flush", "void DB::Flush"),
        ("::kv::DB::Flush()", "void DB::Flush"),
        ("kv.DB.Flush", "void DB::Flush"),
        ("MemoryDB::Flush", "void DB::Flush"),
        ("db.cc:Flush", "void DB::Flush"),
        ("db.h:DB::Flush", "void DB::Flush"),
        ("Slice", "class Slice"),
        ("Slice(const char *)", "Slice(const char* text) :"),
        ("Slice::Slice(char const* s, const int n)", "Slice::Slice(const char* text, int"),
        ("DB::Get(const kv::Slice &, int)", "int DB::Get("),
        ("DB::Get(Slice)", "virtual int Get("),
        ("db.cc:Hash(const char[])", "static int Hash(const char*"),
        ("Slice :: ~Slice", "Slice::~Slice"),
        ("Slice::operator []", "char operator[]"),
        ("operator[](int) const", "char operator[]"),
        ("Slice::operator()", "int operator()"),
        ("operator()(int)", "int operator()"),
        ("operator bool", "operator bool"),
        ("kv::operator==", "friend bool operator=="),
        ("Twice<int>", "template <class T>\nT Twice"),
        ("DB::version", "GETTER(version)"),
        ("DBTest.Retries", "TEST_F(DBTest"),
        ("DBTest::Retries", "TEST_F(DBTest"),
        ("tests/db_test.cc::DBTest.Retries", "TEST_F(DBTest"),
        ("HANDLER", "#define HANDLER"),
    ],
)
def test_a_symbol_can_be_written_in_many_ways(store, symbol, source):
    assert store.show(symbol).source.lstrip().startswith(source)


@pytest.mark.parametrize(
    ("signature", "types"),
    [
        ("void f(void)", "(void)"),
        (
            "int f(unsigned int, unsigned n, long long) const",
            "(unsigned int, unsigned, long long) const",
        ),
        ("A::B f(std::map<int, a::B> const& m = {}, int n = 1 << 2)", "(const map<int,B>&, int)"),
        (
            "void f(int (*done)(char* text), struct stat *const s, ...)",
            "(int(*)(char*), stat*, ...)",
        ),
        (
            'template <class... T> void f(const char* s = ",)", T&&... rest)',
            "(const char*, T&&...)",
        ),
    ],
)
def test_parameter_types_are_read_from_a_signature(signature, types):
    assert str(of_signature("f", signature)) == types


def test_a_name_means_all_its_overloads_and_a_place_means_one(store):
    def callers(symbol):
        return {call.caller for call in store.callers(symbol).calls}

    assert callers("Hash") == {"kv::MemoryDB::Get", "kv::DB::Get"}
    assert "kv::Hash(int), kv::Hash(const char*)" in store.callers("Hash").notices[0]
    assert callers(place(store.root, "src/db.cc", "int Hash(int")) == {"kv::MemoryDB::Get"}
    assert callers("DB::Get") == {"Server::Handle", "DBTest.Retries"}  # They lie in two files.
    assert callers(place(store.root, "include/db.h", "int tries")) == {"DBTest.Retries"}


def test_an_unknown_overload_lists_the_others(store):
    with pytest.raises(UnknownSymbolError) as error:
        store.callers("Hash(double)")
    assert error.value.choices == ("kv::Hash(int)", "kv::Hash(const char*)")


def test_c_and_cpp_share_their_names_unless_a_language_is_given(store):
    with pytest.raises(AmbiguousSymbolError) as error:
        store.callees("main")
    assert error.value.choices == ("src/server.cc:main", "tests/util_test.c:main")
    assert store.callees("main", language="c").symbol.path == "tests/util_test.c"
    with pytest.raises(UnknownSymbolError, match="among the c files"):
        store.callers("Flush", language="c")
    with pytest.raises(QueryError, match="python, template, cpp, c"):
        store.callers("Flush", language="c++")
