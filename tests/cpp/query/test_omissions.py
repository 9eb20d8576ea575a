"""What the index lacks must be told from what the workspace lacks."""

import pytest
from click.testing import CliRunner

from indexer.cli.impact import impact
from indexer.query.errors import AmbiguousSymbolError, UnknownSymbolError
from indexer.workspace import Scanner
from indexer.workspace.omissions import why_left_out
from tests.query.support import indexed, write

NATIVE = {
    "pyproject.toml": """
        [tool.indexer]
        languages = ["c", "cpp"]
        include-paths = ["src", "missing"]
        """,
    "compile_commands.json": "[]",
    ".gitignore": "lib/\n",
    "lib/hidden.c": "void hidden(void) {}\n",
    "tool.py": "def tool(): ...\n",
    "nested/.git/HEAD": "",
    "src/z.h": """
        typedef struct stream_s { int size; } stream;
        typedef stream *streamp;
        typedef unsigned long length;
        typedef round_b round_a;
        typedef round_a round_b;
        int promised(void);
        """,
    "src/z.c": """
        #include "z.h"
        typedef struct state { int a; } mine, twice;
        static int dead(void) { return promised(); }
        """,
    "src/other.c": "typedef struct state { int b; } twice;\n",
    "src/dict.hpp": """
        struct T {};
        namespace cc {
        class Dict;
        typedef std::shared_ptr<Dict> DictPtr;
        using Dicts = std::vector<Dict>;
        enum Mode { FAST };
        class Dict { int entries; virtual void Pure() = 0; Dict() = default; };
        template <class T> struct Box { typedef T Item; };
        }
        """,
}


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("native"), NATIVE)


@pytest.mark.parametrize(
    ("alias", "label"),
    [
        ("stream", "src/z.h:stream_s"),
        ("streamp", "src/z.h:stream_s"),
        ("mine", "src/z.c:state"),
        ("other.c:twice", "src/other.c:state"),
        ("DictPtr", "src/dict.hpp:cc::Dict"),
        ("cc::DictPtr", "src/dict.hpp:cc::Dict"),
    ],
)
def test_an_alias_leads_to_its_class(native, alias, label):
    answer = native.show(alias)
    assert f"{answer.symbol.path}:{answer.symbol.qualified_name}" == label
    assert answer.notices[0].endswith(f"so this answer is about {label}.")


def test_rival_aliases_are_ambiguous(native):
    with pytest.raises(AmbiguousSymbolError, match=r"src/other\.c:state"):
        native.show("twice")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Dict::entries", "is a field, variable or enumerator in src/dict.hpp. .* not recorded"),
        ("z.h:size", "is a field"),
        ("Mode", "is an enum"),
        ("length", "is an alias of unsigned long in src/z.h"),
        ("Dicts", "is an alias of vector<Dict>"),
        ("Box::Item", "is an alias of T"),
        ("round_a", "is an alias of round_b"),
        ("Ptr", "is named Ptr"),
        ("tool", "The `languages` setting leaves python files out"),
        ("tool.py", "tool.py exists, but is not indexed: `languages` .* lacks python"),
        ("lib/hidden.c", "exists, but is not indexed: .* ignores lib. .* `include`"),
        ("lib/hidden.c:hidden", "exists, but"),
        ("lib/hidden.c:1", "exists, but"),
        ("lib/absent.c", "The index has no file"),
    ],
)
def test_what_is_not_recorded_is_explained(native, name, message):
    with pytest.raises(UnknownSymbolError, match=message):
        native.references(name)


def test_a_prototype_says_that_it_has_no_definition(native):
    for question in native.callers, native.show:
        assert "the workspace has no definition" in question("promised").notices[0]
        for name in "dead", "Pure":
            assert not any("no definition" in one for one in question(name).notices)


def test_the_languages_setting_switches_the_reports_over(native):
    """A skipped folder, whose row is Python's, must not make it a Python workspace."""
    answer = native.entry_points(category="unused")
    assert [one.symbol.qualified_name for one in answer.entry_points] == ["dead"]
    assert "no Makefile or CMakeLists.txt is read" in answer.projects[0].why
    assert not any("other languages" in one for one in answer.notices + native.stats().notices)
    assert any("nested" in one for one in answer.notices)


def test_settings_give_feedback(native):
    status = native.status()
    assert status.build_file == "compile_commands.json"
    for notices in status.notices, native.update().notices:
        (notice,) = notices
        assert "holds 'missing', which is no folder" in notice


def test_why_a_file_is_left_out(tmp_path):
    reasons = {
        "old/a.py": "the `exclude` setting covers old",
        "ignored.py": "ignores ignored.py",
        "env/a.py": "env is a virtual environment",
        "sub/a.py": "a nested checkout; name it in `include`",
        "part/a.py": "it lies in a nested checkout",
        "__pycache__/a.py": "a tool's folder",
        "CMakeFiles/a.c": "a folder that a build fills",
        "_deps/src/a.c": "a folder that a build fills",
    }
    kept = {"CMakeFiles/a.py", "_deps/src/a.py", "_deps/one.c", "part/b.py"}
    markers = ["env/pyvenv.cfg", "sub/.git/HEAD", "part/.git/HEAD", "CMakeCache.txt"]
    settings = "[tool.indexer]\nexclude = ['old/']\ninclude = ['part/b.py', 'src/', '_deps/one.c']"
    write(tmp_path, dict.fromkeys([*reasons, *kept, *markers], ""))
    write(tmp_path, {"pyproject.toml": settings, ".gitignore": "ignored.py"})
    assert set(Scanner(tmp_path).scan().files) == kept
    assert [why_left_out(tmp_path, path) for path in kept] == [None] * len(kept)
    for path, reason in reasons.items():
        assert reason in why_left_out(tmp_path, path)


@pytest.fixture(scope="module")
def guessing(tmp_path_factory):
    files = {
        "app.py": """
            class A:
                def run(self): ...
            class B:
                def run(self): ...
            def use(x):
                x.run()
                x.frob()
                x.shape()
            """,
        "test_app.py": "from app import A, use\ndef test_use(x): use(x.wrap(A()))\n",
        "vendor/frob.cc": """
            typedef struct shape_s {} shape;
            int count;
            void frob() {}
            void user() { unknown->frob(); }
            """,
    }
    return indexed(tmp_path_factory.mktemp("guessing"), files)


def test_an_unresolved_python_call_keeps_its_name(guessing):
    with pytest.raises(UnknownSymbolError, match=r"(?s)lists 1 unresolved.*vendor/frob\.cc:frob"):
        guessing.callers("frob")
    with pytest.raises(UnknownSymbolError, match="lists 1 unresolved"):
        guessing.callers("shape")
    with pytest.raises(UnknownSymbolError, match=r"is named count\. In another language it is a"):
        guessing.references("count")
    assert [one.path for one in guessing.callers("frob", unresolved=True).calls] == ["app.py"]
    assert guessing.callers("frob", language="cpp").symbol.path == "vendor/frob.cc"
    assert '`languages = ["cpp"]`' in guessing.stats().notices[0]


def test_a_selection_has_no_notice_of_the_guesses_that_it_follows(guessing):
    def run(*options):
        return CliRunner().invoke(impact, ["A.run", "-C", str(guessing.root), *options]).output

    notice = "--min-confidence possible follows"
    assert notice in run()
    selected = run("--pytest")
    assert selected.startswith("test_app.py::test_use\n")
    assert notice not in selected
    assert notice in run("--pytest", "--min-confidence", "certain")
