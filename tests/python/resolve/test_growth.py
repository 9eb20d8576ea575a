"""Twice the program takes about twice the work. Work is counted in calls, since time varies."""

import cProfile
from contextlib import closing

import pytest

from tests.sync.support import Workspace


def star_imports(count):
    files = {f"parts/p{n}.py": f"def f{n}(): ...\n" for n in range(count)}
    stars = "".join(f"from parts.p{n} import *\n" for n in range(count))
    calls = "".join(f"    f{n}()\n" for n in range(count))
    return {**files, "main.py": f"{stars}def use():\n{calls}"}


def overloads(count):
    kinds = "".join(f"class K{n}:\n    def f{n}(self): ...\n" for n in range(count))
    overload = "@overload\ndef make(name: Literal['k{0}']) -> K{0}: ...\n"
    declared = "".join(map(overload.format, range(count)))
    calls = "".join(f"make('k{n}').f{n}()\n" for n in range(count))
    text = f"from typing import Literal, overload\n{kinds}{declared}def make(name): ...\n{calls}"
    return {"main.py": text}


def work_to_index(program, count, root):
    with closing(Workspace(root)) as workspace, cProfile.Profile() as profile:
        workspace.index(program(count))
    query = "SELECT count(*) FROM call_edges WHERE name GLOB 'f[0-9]*' AND confidence = 'certain'"
    assert workspace.rows(query) == [(count,)]
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(("program", "count"), [(star_imports, 150), (overloads, 150)])
def test_work_grows_linearly(tmp_path, program, count):
    work_to_index(program, 2, tmp_path / "first")  # Imports and tables are loaded only once.
    single = work_to_index(program, count, tmp_path / "single")
    double = work_to_index(program, 2 * count, tmp_path / "double")
    assert 1.5 < double / single < 2.3
