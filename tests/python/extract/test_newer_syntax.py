"""Valid Python that the grammar lacks or misreads."""

import pytest

from indexer import Index

BOX = "class Box:\n    def open(self): ...\nclass Jar:\n    def open(self): ...\ndef f(): ...\n"


def index(workspace, source):
    assert workspace.index({"lib.py": BOX, "a.py": source.encode()}).problems == {}


def calls(workspace, name):
    query = "SELECT line, col FROM call_edges WHERE syntax = 'call' AND callee = ? ORDER BY 1, 2"
    return workspace.rows(query, name)


def place(source, word):
    before = source[: source.rindex(word)].encode().split(b"\n")
    return len(before), len(before[-1])


@pytest.mark.parametrize("margin", [0, 2, 4, 6, 8, 12])
@pytest.mark.parametrize("row", range(1, 10))
def test_a_comment_may_stand_anywhere_around_decorators(workspace, margin, row):
    lines = [
        "from lib import f",
        "class A:",
        "    @f",
        "    class B:",
        "        def first(self): ...",
        "        @f()",
        "        @staticmethod",
        "        async def second(): ...",
        "    def last(self): f()",
    ]
    lines.insert(row, " " * margin + "# é, 'and @more")
    source = "\n".join(lines) + "\n"
    index(workspace, source)
    query = "SELECT qualified_name, decorators FROM chunks WHERE chunk_id LIKE 'a.py%' ORDER BY 1"
    assert workspace.rows(query)[1:] == [
        ("A", None),
        ("A.B", "f"),
        ("A.B.first", None),
        ("A.B.second", "f\nstaticmethod"),
        ("A.last", None),
    ]
    assert calls(workspace, "f")[-1] == place(source, "f()")


@pytest.mark.parametrize(
    "header",
    [
        "class Crate[T = Box]: ...",
        "class Crate[É: Jar = Box, U = É](Jar): ...",
        "class Crate[\n    T = int,  # a = ]\n    U: (int, str) = list[Box],\n]: ...",
        "def crate[T = Literal['=]'], *Ts = *tuple[Box, ...]](a=1): ...",
        "async def crate[**P = [int, Box]](): ...",
        "def crate[T = Annotated[Box, f(size=1)]](): ...",
        "type Crate[T = Box] = list[T]",
        "type Crate[T: Box] = list[T]",
        "type Crate[T = Box[T][int]] = list[T]",
        "type Crate = Box[int] if f else É[int] + 1",
        "def crate(a: Box[:, ::1], b: Jar[int](1)) -> Jar[int] & Jar: ...",
        "if f: type Crate[T: Jar = Box | None] = list[T]",
    ],
)
def test_a_default_of_a_type_parameter_is_a_use(workspace, header):
    source = f"from lib import *\n{header}\n"
    index(workspace, source)
    found = Index(workspace.root).callers("Box", references=True).calls
    assert [(call.line, call.col) for call in found] == [place(source, "Box")]


def test_a_default_is_neither_a_bound_nor_a_parameter(workspace):
    header = "def take[T: Jar = Box, U = Box](t: T, u: U)"
    index(workspace, f"from lib import *\n{header}:\n    t.open()\n    u.open()\n    Box()\n")
    assert workspace.callees("a.py") == {"lib.py:Jar.open", "lib.py:Box"}
    assert workspace.rows("SELECT signature FROM chunks WHERE name = 'take'") == [(header,)]


@pytest.mark.parametrize(
    "source",
    [
        "lazy import lib\nlib.f()",
        "lazy  import os, lib as l; l.f()",
        "lazy from lib import (\n    f,\n)\nf()",
        "lazy \\\n  from . lib import f\nf()",
        "if True: lazy from lib import f\nf()",
        "lazy = 1; lazy from lib import f\nlazy\nimport os\nf()",
        "lazy from lib import f\n" * 100 + "f()",
        'lazy import lib\nf"{1:#x} {"(#"} {1:\'^{2}} {{\\N{DASH} {\n[*(r) for r in lib.f()]}"',
        "from lib import f\n[*(r or ()) for r in f()]",
        "from lib import f\n{*[r] for r in f()}",
        "from lib import f\n{**d for d in f()}",
        "from lib import f\n{ ** {1: d} | d for d in f() if d}",
        "from lib import f\nlist(*'ab' for r in f())",
        "from lib import f\nasync def g(): return (*(await r) async for r in f())",
        "from lib import f\nx = *[1], *(f(),)",
        "from lib import f\nx[*(f() or ())]",
        "from lib import f\nx = *b'a', *None, [*await r for r in f()]",
        "from lib import f\nf'{1:=^9} {(a := 1)} {f():=+9.2f}'",
        "from lib import f\nf'{f:=10}'\nf()",
        "from lib import f\ndef g():\n    return *[1], (2 *\n(f()))",
        "from lib import f\nmatch 1:\n    case +1 | [+2]: f()",
    ],
)
def test_newer_forms_keep_their_calls_in_place(workspace, source):
    index(workspace, source)
    assert calls(workspace, "f") == [place(source, "f()")]


@pytest.mark.parametrize(
    "items",
    [
        "[*row for row in [[Box()]]]",
        "[*(row) for row in [[Box()]]]",
        "{*[Box()] for _ in 'ab'}",
        "list(*row for row in [[Box()]])",
        "{**row for row in [{Jar(): Box()}]}.values()",
        "{**{Box(): Jar()} for _ in 'ab'}",
        "*[Box()], *(Box(),)",
    ],
)
def test_what_is_unpacked_keeps_its_type(workspace, items):
    index(workspace, f"from lib import *\nfor item in {items}:\n    item.open()\n")
    assert {name for name in workspace.callees("a.py") if "open" in name} == {"lib.py:Box.open"}


def test_newer_syntax_survives_a_half_typed_line(workspace):
    source = "lazy from lib import *\nclass C[T = Box]:\n    x = g(\n    y = {**d for d in f()}\n"
    done = workspace.index({"lib.py": BOX, "a.py": source})
    assert done.problems == {"a.py": "syntax error on line 3; the rest is indexed"}
    assert calls(workspace, "f") == [place(source, "f()")]
