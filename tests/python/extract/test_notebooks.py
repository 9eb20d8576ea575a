"""Jupyter notebooks: their code, its places, and the questions about it."""

import json

import pytest

from indexer import Index
from indexer.languages.interface import MAX_FILE_BYTES
from tests.query.support import commit

VAULT = "def archive(*a): return Box()\nclass Box:\n    def seal(self): ...\n"
PLOT = "%matplotlib inline\nfrom vault import archive\ndef plot():\n    !ls\n    archive()"


def notebook(*codes, output="", indent=1, is_split=True, **fields):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["archive()"]}]
    for code in codes:
        # An output may repeat the code, and hold keys of the same names.
        data = {"source": code.splitlines(True), "text": output.splitlines(True)}
        lines = code.splitlines(True) if is_split else code
        cells.append({"cell_type": "code", "outputs": [data], "source": lines})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, **fields}, indent=indent)


def line_of(text, word):
    return text.count("\n", 0, text.rindex(word)) + 1


def index(workspace, text):
    data = text if isinstance(text, bytes) else text.encode()
    return workspace.index({"vault.py": VAULT, "study.ipynb": data})


def calls(workspace, name="archive"):
    query = "SELECT line, col FROM call_edges WHERE callee = ? AND syntax = 'call' ORDER BY 1"
    return workspace.rows(query, name)


@pytest.mark.parametrize(
    "cell",
    [
        "!echo 'it\n?plot\nplot??\nnp.*load*?\n%who\narchive()",
        "pip install -q a\ncd ..\narchive()",
        "!echo \\\n  (more\narchive()",
        "for x in 'ab':\n    !echo {x}\narchive()",
        "a, b = !ls\nc = %env HOME\narchive()",
        "%time archive()",
        "%time y = archive()",
        "y = %time archive()",
        "y = %timeit -o -n 10 -r3 archive()",
        "%prun -s cumulative -q archive()",
        "%time for x in 'ab': archive()",
        "if 1:\n    x = 1\n    %time archive()\n    x = 2",
        "%%time\narchive()",
        "\n%%capture out --no-stderr\n%%timeit -n 1\narchive()",
        "%%timeit y = archive()\ny",
        "%%prun -l 3\narchive()",
        "await archive()",
        "async with a as b:\n    archive()",
        "  if 1:\n      archive()\n  x = 1",
        "x = (1\n% archive()\n!= 2)",
        "x = '''\n%%bash\n''' % archive()",
        "run = 1\nrun if run else archive()  # Why?",
        "x = 1\r\n'é'; archive()\r\n\n",
        "class Crate[T = int]: archive()",
        ">>> archive()",
        "\n>>> for x in 'ab':\n...     archive()\n...\n>>> x\n'b'",
        "for x in 'ab':\n...     archive()",
        "  >>> if 1:\n  ...     !ls\n  ...     %time archive()",
        "x = 1\ny = '''\n>>> '''; archive()",
    ],
)
def test_the_python_of_a_cell_keeps_its_place(workspace, cell):
    text = notebook("from vault import archive", "%%bash\nrm (\narchive()", cell, "done = 1")
    assert index(workspace, text).problems == {}
    typed = next(line for line in cell.split("\n") if "archive()" in line)
    assert calls(workspace) == [(line_of(text, "archive()"), typed.encode().index(b"archive()"))]


@pytest.mark.parametrize(
    ("magic", "count"), [("%time archive()", 1), ("%timeit -o archive()", 0), ("!ls", 0)]
)
def test_only_time_hands_back_the_value_of_its_code(workspace, magic, count):
    index(workspace, notebook("from vault import *\nbox = Box()", f"box = {magic}", "box.seal()"))
    query = "SELECT count(*) FROM call_edges WHERE callee = 'Box.seal' AND confidence = 'certain'"
    assert workspace.rows(query) == [(count,)]


@pytest.mark.parametrize("broken", ["x = f(", '"""open', "x =", "@archive", "a b c", "x = 1 + \\"])
def test_a_syntax_error_costs_its_own_cell_only(workspace, broken):
    text = notebook("from vault import archive", broken, "def plot():\n    archive()", broken)
    problem = index(workspace, text).problems["study.ipynb"]
    assert f", {line_of(text, json.dumps(broken))}; the rest" in problem
    assert calls(workspace) == [(line_of(text, "archive()"), 4)]
    assert workspace.rows("SELECT decorators FROM chunks WHERE name = 'plot'") == [(None,)]


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="BOM"),
    ],
)
def test_the_way_of_saving_makes_no_difference(workspace, save):
    text = notebook(PLOT)
    assert index(workspace, save(text)).problems == {}
    assert calls(workspace) == [(line_of(text, "archive()"), 4)]


def test_lines_that_share_one_of_the_file_count_on_from_it(workspace):
    text = notebook(PLOT, "archive(2)", is_split=False, output="\n" * 9)
    index(workspace, text)
    assert calls(workspace) == [(line_of(text, "archive()") + 4, 4), (line_of(text, "(2)"), 0)]
    index(workspace, notebook(PLOT, "archive(2)", indent=None))
    assert calls(workspace) == [(5, 4), (6, 0)]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "JSON is not valid"),
        (notebook(PLOT)[:-9], "JSON is not valid"),
        ("[" * 200_000, "JSON is not valid"),
        ("[]", "no `nbformat`"),
        (notebook(nbformat=3), "nbformat 3 is not read"),
        (notebook(cells=[{"source": "f()"}]), "cell 1 has no `cell_type`"),
        (notebook(cells={}), "no list of `cells`"),
        (notebook(cells=[{"cell_type": "code", "source": [1]}]), "cell 1 is no text"),
        (notebook(metadata={"kernelspec": {"language": "R"}}), "language is 'R'"),
        (notebook(metadata={"language_info": {"name": "julia"}}), "language is 'julia'"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_python_notebook_is_skipped_with_a_reason(workspace, text, why):
    assert why in index(workspace, text).problems["study.ipynb"]
    assert workspace.rows("SELECT path FROM files WHERE status = 'skipped'") == [("study.ipynb",)]


def test_only_code_counts_against_the_size_limit(workspace, monkeypatch):
    large = "x" * (MAX_FILE_BYTES + 1)
    assert index(workspace, notebook(PLOT, output=large)).problems == {}
    assert len(calls(workspace)) == 1
    assert "its code is larger" in index(workspace, notebook(large)).problems["study.ipynb"]
    monkeypatch.setattr("indexer.languages.python.forms.MAX_NOTEBOOK_BYTES", 2**20)
    done = index(workspace, notebook(PLOT, output=large))
    assert done.problems == {"study.ipynb": "larger than the limit of 1 MB"}


def test_equal_bytes_are_read_by_each_file_s_own_form(workspace):
    text = notebook(PLOT)
    workspace.index({"vault.py": VAULT, "a.ipynb": text, "b.py": text})
    workspace.restart()
    workspace.write("vault.py", "\n" + VAULT.replace("*a", "b=1"))
    workspace.checked_update()
    assert workspace.callees("a.ipynb") == {"vault.py:archive"}
    assert workspace.callees("b.py") == set()


def test_answers_give_the_file_s_line_and_the_cell(workspace):
    text = notebook(PLOT, "%time plot()", output="1\n" * 50)
    index(workspace, text)
    asked, line = Index(workspace.root), line_of(text, "archive()")
    answer = asked.callers("archive")
    assert [(call.caller, call.line) for call in answer.calls] == [("plot", line)]
    assert answer.notices == (f"study.ipynb:{line} is line 5 of cell 2.",)
    assert answer.complete
    for symbol in "study.ipynb:plot", f"study.ipynb:{line}", "study.plot":
        assert asked.show(symbol).source == "def plot():\n    !ls\n    archive()"
    (found,) = asked.definition(location=f"study.ipynb:{line}:5").definitions
    assert found.symbol.qualified_name == "archive"
    last = line_of(text, "%time")
    whole = f"# %% cell 2, line {line - 4}\n{PLOT}\n# %% cell 3, line {last}\n%time plot()"
    assert asked.show("study.ipynb").source == whole
    assert asked.show("study.ipynb", offset=7).first_line == last
    scripts = asked.entry_points(category="script").entry_points
    assert [entry.symbol.path for entry in scripts] == ["study.ipynb"]


def test_a_diff_sees_code_and_no_outputs(workspace):
    index(workspace, notebook(PLOT, "def other(): ...", "%time other()"))
    commit(workspace.root)
    asked = Index(workspace.root)
    workspace.write("study.ipynb", notebook(PLOT, "def other(): ...", "%time other()", output="\n"))
    assert asked.diff_impact().changed == ()
    workspace.write("study.ipynb", notebook(PLOT, "def other(): 1", "%time other()", output="\n"))
    assert [symbol.qualified_name for symbol in asked.diff_impact().changed] == ["other"]
    workspace.remove("study.ipynb")
    assert asked.diff_impact().removed == ("study.ipynb:plot", "study.ipynb:other")
