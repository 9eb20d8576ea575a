"""Files as people save them, and files that are no source at all."""

import builtins
import errno

import pytest

from indexer.languages.interface import MAX_FILE_BYTES
from indexer.languages.python.extract.source import MAX_NESTING

CLEAN = '''\
import os; os.getcwd()
# A remark.
class Café:
    """Serves
    coffee."""
    def serve(self, cup):
        return self.pour(cup) + \\
            len("é")
    def pour(self, cup): ...
Café().serve(1)
'''
EDGES = "SELECT caller_chunk_id, line, name, callee_chunk_id, confidence FROM call_edges"


def declared(line, encoding):
    return (
        CLEAN.replace("# A remark.", line).replace("import os; os.getcwd()", "#!").encode(encoding)
    )


def contents(workspace):
    return {row: count for row, count in workspace.graph().items() if row[0] != "files"}


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CLEAN.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(CLEAN.replace("\n", "\r").encode(), id="CR"),
        pytest.param(CLEAN.replace("\n", "\r\n", 4).replace(":\n", ":\r").encode(), id="mixed"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="BOM"),
        pytest.param(CLEAN.rstrip().encode(), id="no final line end"),
        pytest.param(CLEAN.replace("# A remark.", "\f").encode(), id="form feed"),
        pytest.param(CLEAN.replace("A remark", "a\u2028b\x85c\x1cd").encode(), id="odd separators"),
    ],
)
def test_the_way_of_saving_makes_no_difference(workspace, saved):
    workspace.index({"menu.py": CLEAN})
    expected = contents(workspace)
    assert workspace.callees("menu.py") == {f"menu.py:Café{m}" for m in ("", ".serve", ".pour")}
    assert workspace.index({"menu.py": saved}).problems == {}
    assert contents(workspace) == expected


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("# coding: latin-1", "latin-1"),
        ("# -*- coding: latin-1 -*- José", "latin-1"),
        ("# -*- coding: iso-8859-15 -*-", "iso-8859-15"),
        ("# -*- coding: latin-1-unix -*-", "latin-1"),
        ("# vim: set fileencoding=cp1252 :", "cp1252"),
        ("# coding=gb18030", "gb18030"),
        ("# coding: utf-8", "utf-8-sig"),
    ],
)
def test_a_coding_line_is_obeyed(workspace, line, encoding):
    workspace.index({"menu.py": declared("#", "utf-8")})
    expected = contents(workspace)
    assert workspace.index({"menu.py": declared(line, encoding)}).problems == {}
    assert contents(workspace) == expected


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n"])
def test_a_coding_line_is_found_whatever_ends_it(workspace, line_end):
    saved = declared("# coding: latin-1", "latin-1").replace(b"\n", line_end)
    assert workspace.index({"menu.py": saved}).problems == {}
    assert "menu.py:Café.serve" in workspace.callees("menu.py")


@pytest.mark.parametrize(
    ("saved", "why"),
    [
        (b"# caf\xe9\n", "'utf-8' codec can't decode"),
        (b"\n\nx = 'caf\xe9'\n", "can't decode byte 0xe9"),
        (b"# coding: nonsense\n", "unknown encoding: nonsense"),
        (b"# coding: ascii\nx = 'caf\xc3\xa9'\n", "'ascii' codec can't decode"),
        (b"# coding: undefined\n", "undefined encoding"),
        (b"# coding: hex\n", "not a text encoding"),
        (b"\xef\xbb\xbf# coding: latin-1\n", "encoding problem"),
    ],
)
def test_an_encoding_that_python_refuses_is_named_and_costs_no_call(workspace, saved, why):
    problem = workspace.index({"a.py": saved + b"def f(): ...\nf()\n"}).problems["a.py"]
    assert problem.startswith("Python refuses it") and why in problem
    assert workspace.rows("SELECT status FROM files") == [("partial",)]
    assert workspace.callees("a.py") == {"a.py:f"}


def test_noise_without_nul_bytes_is_named(workspace):
    done = workspace.index({"noise.py": bytes(range(1, 256)) * 10})
    assert "Python refuses it" in done.problems["noise.py"]


def test_tabs_give_the_same_edges(workspace):
    workspace.index({"menu.py": CLEAN})
    expected = sorted(workspace.rows(EDGES))
    assert workspace.index({"menu.py": CLEAN.replace("    ", "\t").encode()}).problems == {}
    assert sorted(workspace.rows(EDGES)) == expected


@pytest.mark.parametrize("folder", ["my project", "模块", "a:b#1", "it's 100%"])
def test_odd_paths_give_the_same_edges(workspace, folder):
    files = {"菜单.py": CLEAN, "use it.py": "from 菜单 import Café\nCafé().serve(2)\n"}
    workspace.index({f"plain/{path}": text for path, text in files.items()})
    assert workspace.callees("plain/use it.py") == {
        f"plain/菜单.py:Café{m}" for m in ("", ".serve")
    }
    expected = {
        tuple(str(x).replace("plain", folder) for x in row) for row in workspace.rows(EDGES)
    }
    workspace.rename("plain", folder)
    workspace.checked_update()
    assert {tuple(map(str, row)) for row in workspace.rows(EDGES)} == expected


@pytest.mark.parametrize(
    ("content", "why"),
    [
        pytest.param(bytes(range(256)) * 100, "binary", id="binary"),
        pytest.param(CLEAN.encode("utf-16"), "Python refuses it", id="UTF-16"),
        pytest.param(b"f()\n" * (MAX_FILE_BYTES // 4 + 1), "larger than the limit", id="oversize"),
        pytest.param(b"(" * 50_000 + b"f()" + b")" * 50_000, "nested deeper", id="brackets"),
        pytest.param(b"f(" * 50_000 + b")" * 50_000, "nested deeper", id="calls"),
        pytest.param(b"a" + b".b()" * 50_000, "nested deeper", id="chain"),
        pytest.param(b"x = " + b"not " * 50_000 + b"f()", "nested deeper", id="operators"),
        pytest.param(b"[" * 50_000 + b"x" + b"]" * 50_000 + b" = y", "nested deeper", id="targets"),
    ],
)
def test_a_file_past_the_limits_is_skipped_with_a_reason(workspace, content, why):
    done = workspace.index({"bad.py": content, "good.py": "def f(): ...\nf()\n"})
    assert why in done.problems["bad.py"]
    assert workspace.rows("SELECT path FROM files WHERE status = 'skipped'") == [("bad.py",)]
    assert workspace.callees("good.py") == {"good.py:f"}
    assert workspace.update().changed == []


@pytest.mark.parametrize(
    "source",
    [
        pytest.param("x = " + " + ".join(["g"] * (MAX_NESTING // 2)), id="a long sum"),
        pytest.param("g" + ".b()" * (MAX_NESTING // 4), id="a long chain"),
        pytest.param("if g: pass\n" + "elif g: pass\n" * 3000, id="many branches"),
        pytest.param("x = 1\n" + "# A remark.\n" * 50_000, id="many comments"),
        pytest.param("x = '''\n" + "# Not a remark.\n" * 200 + "# '''", id="comments in a string"),
        pytest.param("".join(" " * n + "if g:\n" for n in range(90)) + " " * 90 + "g", id="blocks"),
        pytest.param("", id="nothing else"),
    ],
)
def test_large_but_real_shapes_are_indexed(workspace, source):
    assert workspace.index({"big.py": f"{source}\ndef f(): ...\nf()\n"}).problems == {}
    assert workspace.callees("big.py") == {"big.py:f"}


def test_an_unreadable_file_is_named_until_it_can_be_read(workspace, monkeypatch):
    real_open = open

    def refuse(path, *arguments, **options):  # Missing rights would not stop a superuser.
        if str(path).endswith("secret.py"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(builtins, "open", refuse)
        done = workspace.index(
            {"secret.py": "def f(): ...\n", "use.py": "import secret\nsecret.f()"}
        )
    assert done.problems == {"secret.py": "cannot be read: Permission denied"}
    assert workspace.checked_update().changed == ["secret.py"]
    assert workspace.callees("use.py") == {"secret.py:f"}
