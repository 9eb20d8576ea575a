"""A half-typed line costs that statement, not the file."""

import pytest

from tests.sync.support import connect

# Each `#` marks a line on which someone starts typing.
SOURCE = '''\
"""A shop."""
#
class Cart:
    """Holds items."""
    #
    def add(self, item):
        """Add one.

        Or more.
        """
        #
        self.check(item,
                   strict=True)
        for part in item:
            #
            log(part)
        #
    def check(self, item, strict):
        try:
            log(item)
            #
        finally:
            log(strict)
def log(what):
    """Say it."""
    #
    print(what)
Cart().add([])
#
'''
LINES = SOURCE.split("\n")
PLACES = [row for row, line in enumerate(LINES) if line.strip() == "#"]
CALLS = """
    SELECT qualified_name, line, col, s.name FROM call_sites s JOIN chunks c ON c.id = caller_id
    WHERE syntax = 'call' AND line <> ?
"""
DEFINITIONS = "SELECT qualified_name, start_line FROM chunks WHERE start_line <> ?"
EDGES = "SELECT line, callee FROM call_edges WHERE syntax = 'call' AND line <> ?"


def outside_of(workspace, line):
    with connect(workspace.database) as connection:
        return [sorted(connection.execute(query, [line])) for query in (CALLS, DEFINITIONS, EDGES)]


def problems_of_typing(workspace, typed, margin=None):
    """Type in each place in turn. Require all else to stand, and yield what is reported."""
    workspace.index({"shop.py": SOURCE})
    expected = {row: outside_of(workspace, row + 1) for row in PLACES}
    for row in PLACES:
        line = LINES[row].replace("#", typed) if margin is None else margin + typed
        source = "\n".join([*LINES[:row], line, *LINES[row + 1 :]])
        problem = workspace.index({"shop.py": source}).problems.get("shop.py")
        assert outside_of(workspace, row + 1) == expected[row], source
        yield problem, f"syntax error on line {row + 1}; the rest is indexed"


@pytest.mark.parametrize(
    "typed",
    [
        *("x = foo(", "x = [1,", "x = {'a':", "foo(1))", "foo(a, b=", "foo(1,]", "x = $", "@"),
        *("x = 'open", 'f"{x', '"""', 'x = """open', "'''", "def f(", "def f(self, a", "def"),
        *("class", "class A(", "if x", "for a in", "while", "with a as", "except", "self.", "x ="),
        *("x = lambda", "return (", "import", "from a import (", "from a import", "x = 1 if"),
    ],
)
def test_the_line_is_named_and_the_rest_stands(workspace, typed):
    for problem, naming_the_line in problems_of_typing(workspace, typed):
        assert problem == naming_the_line


@pytest.mark.parametrize(
    "typed",
    ["def f():", "class A:", "if x:", "try:", "else:", "x +", "x:", "not", "assert", "del"],
)
def test_lines_that_the_grammar_may_accept_harm_no_other(workspace, typed):
    """It allows an empty block, and reads on past a line's end. A loss must not follow."""
    for problem, naming_the_line in problems_of_typing(workspace, typed):
        assert problem in (None, naming_the_line)


@pytest.mark.parametrize("margin", ["", " " * 20], ids=["at the margin", "too deep"])
@pytest.mark.parametrize("typed", ["x = foo(", "self.", '"""', "x = 'open"])
def test_a_line_at_the_wrong_depth_ends_no_block(workspace, typed, margin):
    for problem, naming_the_line in problems_of_typing(workspace, typed, margin):
        assert problem == naming_the_line


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def add(self, item):", "def add(self, item"),
        ("def add(self, item):", "def add(self, item)"),
        ("def add(self, item):", "def add(self, item, =):"),
        ("class Cart:", "class Cart(:"),
        ("for part in item:", "for part in"),
        ("finally:", "finally"),
        ("finally:", "except (A,:"),
    ],
)
def test_a_broken_header_keeps_its_body(workspace, old, new):
    workspace.index({"shop.py": SOURCE})
    expected = outside_of(workspace, 0)
    assert "shop.py" in workspace.index({"shop.py": SOURCE.replace(old, new)}).problems
    assert outside_of(workspace, 0) == expected


def test_many_broken_lines_are_summed_up(workspace):
    source = "".join(f"def f{n}():\n    x = = {n}\n    f0()\n" for n in range(7))
    assert workspace.index({"a.py": source}).problems == {
        "a.py": "syntax error on line 2, 5, 8, 11, 14, ...; the rest is indexed"
    }
    assert len(workspace.rows("SELECT 1 FROM call_edges WHERE callee = 'f0'")) == 7


def test_a_merge_conflict_keeps_both_sides(workspace):
    source = "def a(): ...\ndef b(): ...\ndef f():\n{}\n    a()\n{}\n    b()\n{}\n"
    markers = "<" * 7 + " HEAD", "=" * 7, ">" * 7 + " feature"
    assert "a.py" in workspace.index({"a.py": source.format(*markers)}).problems
    assert set(workspace.rows("SELECT caller, callee FROM call_edges")) == {("f", "a"), ("f", "b")}
    for row in PLACES:
        conflict = [markers[0], LINES[row], markers[1], LINES[row], markers[2]]
        workspace.index({"a.py": "\n".join([*LINES[:row], *conflict, *LINES[row + 1 :]])})
        methods = workspace.rows("SELECT qualified_name FROM chunks WHERE kind = 'method'")
        assert sorted(methods) == [("Cart.add",), ("Cart.check",)]
    quoted = f"def g[T = int](): ...\nTEXT = '''{source.format(*markers)}'''\n"
    assert workspace.index({"a.py": quoted}).problems == {}


def test_prose_is_reported_and_harms_nothing(workspace):
    prose = "It's (not) Python: 100% prose, isn't it?\n  {{ nor }} is <this>\n" * 500
    done = workspace.index({"notes.py": prose, "a.py": "def f(): ...\nf()\n"})
    assert "syntax error on line 1, " in done.problems["notes.py"]
    assert workspace.callees("a.py") == {"a.py:f"}


def test_a_name_that_the_grammar_makes_up_is_no_fault(workspace):
    source = "match()():\n    case[()]if():()\n    case:()\ndef f(): ...\nf()\n"
    assert "syntax error" in workspace.index({"a.py": source}).problems["a.py"]
    assert workspace.callees("a.py") == {"a.py:f"}
