"""Each case in tests/python/cases agrees with its marks, however its files came to be."""

from contextlib import closing
from random import Random
from shutil import copytree

import pytest

from tests.python.resolve.marks import failures
from tests.python.resolve.suites import all_cases
from tests.sync.support import Workspace, differences, lay_tables


@pytest.fixture(scope="module", params=all_cases(), ids=lambda case: case.name)
def case(request):
    return request.param


@pytest.fixture(scope="module")
def rebuilt(case, tmp_path_factory):
    with closing(Workspace(tmp_path_factory.mktemp("case") / "workspace")) as workspace:
        for path, text in case.files.items():
            workspace.write(path, text)
        lay_tables(workspace.database)
        workspace.engine.rebuild()
    return workspace


@pytest.fixture(scope="module")
def graph(rebuilt):
    return rebuilt.graph()


@pytest.fixture(scope="session")
def empty_index(tmp_path_factory):
    with closing(Workspace(tmp_path_factory.mktemp("empty") / "workspace")) as workspace:
        workspace.update()
    return workspace.database.parent


def test_marks_hold(case, rebuilt):
    assert dict(rebuilt.rows("SELECT path, status FROM files")) == case.statuses
    if found := list(failures(case, rebuilt.database)):
        pytest.fail("\n".join(found), pytrace=False)


def test_adding_files_one_at_a_time_equals_a_rebuild(case, graph, empty_index, workspace):
    copytree(empty_index, workspace.database.parent)
    write_one_at_a_time(workspace, case.files, Random(case.name))
    assert differences(workspace.graph(), graph) == []


def test_mending_a_damaged_copy_equals_a_rebuild(case, graph, workspace):
    random = Random(case.name)
    for path, text in case.files.items():
        workspace.write(path, damaged := damage(text, random))
        print(f"--- {path}, damaged\n{damaged}")
    workspace.update()
    write_one_at_a_time(workspace, case.files, random)
    assert differences(workspace.graph(), graph) == []


def write_one_at_a_time(workspace, files, random):
    for path in random.sample(sorted(files), len(files)):
        print("Writing", path)  # pytest shows the history if the test fails.
        workspace.write(path, files[path])
        workspace.update()


def damage(text, random):
    """The text cut short, without one of its lines, or with two of them swapped."""
    lines = text.splitlines(keepends=True)
    how = random.choice(("truncate", "drop", "swap"))
    if how == "truncate" or len(lines) < 2:
        return text[: random.randrange(len(text) or 1)]
    first, second = random.sample(range(len(lines)), 2)
    if how == "drop":
        del lines[first]
    else:
        lines[first], lines[second] = lines[second], lines[first]
    return "".join(lines)
