"""Every written call and every definition is found, where Python's own parser finds it."""

import ast
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

CALLS = """
    SELECT line, col, s.end_line, end_col, s.name, qualified_name
    FROM call_sites s JOIN chunks c ON c.id = caller_id WHERE syntax = 'call'
"""
DEFINITIONS = "SELECT qualified_name, start_line, end_line FROM chunks WHERE kind <> 'module'"

PLACES = {
    "module and class level": "a()\nclass C(b(), metaclass=c(), **d()):\n    x: e() = f()",
    "defaults and annotations": "def f(x: a() = b(), *y: c(), z=d(), **k: e()) -> g(): h()",
    "decorators": "@a()\n@b.c(d())\n@e[f()].g\ndef f(): ...\n@a().b()\nclass C: ...",
    "lambdas": "f = lambda x=a(): lambda: b(x)\n(lambda: c())()",
    "nested definitions": "def f():\n    class C:\n        def m(self): a()\n    def g(): b()",
    "repeated definitions": "if a():\n    def f(): b()\nelse:\n    def f(): c()",
    "comprehensions": "[a(x) for x in b() if c() for y[h()] in d()]\n{e(): f() for _ in g()}",
    "generators": "a(b(x) for x in c())\ndef f():\n    x = yield d()\n    yield from e()",
    "f-strings": "f'{a()!r:{b()}} {c()=}' 'x' rf'{d(e())}'\nF'''\n{g(\n)}'''",
    "docstring places": "def f():\n    f'{a()}'\n    'x' f'{b()}'",
    "chains": "a().b().c[d()](e())(f=g(), *h(), **i())\n(a\n  .b()  # Why.\n  .c())",
    "operators": "-a() + b() @ c() < d() in e() and not f() or (g() if h() else i())",
    "displays": "[a()], (b(),), {c()}, {d(): e(), **f()}, x[g():h():i(), j()]",
    "targets": "a().x = b()[c()] = d()\ne().x += f()\ng().x: h()\n(i().x, *j().y) = k()",
    "loops": "for a().x in b(), g(): c()\nelse: d()\nwhile e(): f()",
    "with": "with a() as b().x, c(): d()\nwith (e() as x, f() as y): ...\nwith (g(), h()): ...",
    "try": "try: a()\nexcept b() as e: c()\nexcept (d(), e()): ...\nelse: f()\nfinally: g()",
    "except*": "try: a()\nexcept* b() as e: c()",
    "simple statements": "assert a(), b()\ndel c().x, d()[e()], (g().y,)\nraise f() from h()",
    "raise of an attribute": "raise a().b",
    "unreachable code": "def f():\n    return a()\n    b()",
    "async": "async def f():\n    await a.b()\n    async with c(): x\n    async for x in d(): x",
    "match": "match a(), e():\n    case [x, C(y=1)] if b(): c()\n    case _: d()",
    "soft keywords": "match(a())\ncase(b())\ntype(c())\nprint(d(), end=e())\nexec(f())",
    "wide characters": "é = '日本'; 関数(é).ß()",
    "a generic": "a[int]()\nx: list[b()] = c.D[e()]()\ny: A[f()] | g()",
    "narrowing": "if isinstance(a(), b()) and (x := c()) is not None and type(d()) is e(): ...",
    # The grammar reads these wrongly, and raises no error.
    "type() as a target": "type(x).y = a()\ntype(b())[0] = 1\ntype(x).c().z = 1",
    "starred calls": "[*a()], {*b.c()}, d[*e()]\nx = *f.g(), 1\nh(*i.j())\n[*k().l()]",
    "a conditional walrus": "(x := a() if b() else c())",
    "a conditional manager": "with a() if b() else c() as d: e()",
    "print with a shift": "print >>a(), b()",
    # The grammar reports an error in these.
    "an outdented line": "def f():\n    x = (a() +\n  b())\n    c()\ndef g(): d()",
    "an outdented comment": "class C:\n    def f():\n        (a.\n# Why.\n  b())\n        c()",
}

# Each calls a() and then b(). This Python may be too old to parse them.
NEWER_SYNTAX = {
    "type parameters": "def f[T: int, *Ts, **P](x: T = a()): b()",
    "a generic class": "class C[T: (int, str)](a()):\n    x = b()",
    "a call in a bound": "def f[T: a()](): b()",
    "type parameter defaults": "class C[T = int, *Ts = *tuple[int]](a()):\n    def f[U=T](): b()",
    "an alias": "type X[T = int] = list[a()]\nb()",
    "nested quotes": 'f"{a("x")} {f"{b()}"}"',
    "a comment in an f-string": 'f"{a() # Why.\n}"\nb()',
    "t-strings": "t'{a()!r:>{b()}}'",
    "except without brackets": "try: a()\nexcept X, Y: b()",
    "starred annotations": "def f(*x: *Ts, y=a()): b()",
}


def by_python(source):
    """The calls and the definitions that `ast` finds."""
    calls, definitions = Counter(), Counter()
    pending = [(ast.parse(source), "<module>")]
    while pending:
        node, scope = pending.pop()
        inner, body = scope, []
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            name = getattr(node, "name", "<lambda>")
            inner = name if scope == "<module>" else f"{scope}.{name}"
            body = node.body if isinstance(node.body, list) else [node.body]
            first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
            definitions[inner, first, node.end_lineno] += 1
        elif isinstance(node, ast.Call):
            name = getattr(node.func, "id", getattr(node.func, "attr", None))
            start = name and (node.func.end_lineno, node.func.end_col_offset - len(name.encode()))
            calls[node.end_lineno, node.end_col_offset, scope, start and (name, *start)] += 1
        pending += ((one, inner if one in body else scope) for one in ast.iter_child_nodes(node))
    return calls, definitions


def check_against_python(workspace, source):
    assert workspace.index({"sample.py": source}).problems == {}
    calls, definitions = by_python(source)
    unnamed = {call[:2] for call in calls if call[3] is None}
    found = Counter(
        (*end, caller, None if tuple(end) in unnamed else (name, line, col))
        for line, col, *end, name, caller in workspace.rows(CALLS)
    )
    assert found == calls
    assert Counter(workspace.rows(DEFINITIONS)) == definitions


@pytest.mark.parametrize("place", PLACES)
def test_calls_in_every_place(workspace, place):
    check_against_python(workspace, f"{PLACES[place]}\n".encode())


@pytest.mark.parametrize("name", ["dataclasses", "asyncio/tasks", "functools", "unittest/mock"])
def test_real_modules(workspace, name):
    check_against_python(workspace, Path(sysconfig.get_path("stdlib"), f"{name}.py").read_bytes())


@pytest.mark.parametrize("beside", ["", "x = foo(\n"], ids=["alone", "beside a half-typed line"])
@pytest.mark.parametrize("feature", NEWER_SYNTAX)
def test_syntax_up_to_3_14(workspace, feature, beside):
    source = f"{NEWER_SYNTAX[feature]}\ndef last(): c()\n{beside}"
    problems = workspace.index({"sample.py": source}).problems
    broken = f"syntax error on line {source.count(chr(10))}; the rest is indexed"
    assert problems == ({"sample.py": broken} if beside else {})
    calls = sorted(workspace.rows(CALLS))
    assert [name for *_, name, _ in calls] == ["a", "b", "c"]
    assert calls[-1][-1] == "last"
    for line, col, _, _, name, _ in calls:
        assert source.split("\n")[line - 1][col:].startswith(f"{name}(")


def test_chunks_carry_kind_name_and_range(workspace):
    source = '''
        """Reports."""
        class Report:
            @property
            def summary(self) -> str:
                """One line."""
                return max(self.rows, key=lambda row: row.size)
            # Not part of it.
        async def traced(function, *,
                         quiet=False):
            def wrapper(): ...
    '''
    workspace.index({"a/b.py": source})
    assert set(workspace.rows("SELECT chunk_id, signature, docstring FROM chunks")) == {
        ("a/b.py:1-10:module:<module>", None, "Reports."),
        ("a/b.py:2-6:class:Report", "class Report", None),
        ("a/b.py:3-6:method:Report.summary", "def summary(self) -> str", "One line."),
        ("a/b.py:6-6:lambda:Report.summary.<lambda>", "lambda row", None),
        ("a/b.py:8-10:function:traced", "async def traced(function, *, quiet=False)", None),
        ("a/b.py:10-10:function:traced.wrapper", "def wrapper()", None),
    }


@pytest.mark.parametrize(
    "source",
    ["[*make().go()]", "x = *make().go(), 1", "type(x).y = make().go()", "print >>x, make().go()"],
)
def test_misparsed_calls_still_resolve(workspace, source):
    library = "class A:\n    def go(self): return []\ndef make(): return A()\n"
    workspace.index({"lib.py": library, "use.py": f"from lib import make\n{source}\n"})
    assert workspace.callees("use.py") == {"lib.py:make", "lib.py:A.go"}
