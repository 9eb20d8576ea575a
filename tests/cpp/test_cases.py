"""Each case in tests/cpp/cases agrees with its marks."""

import pytest

from tests.cpp.cases import Case, all_cases, failures, marks


def indexed(workspace, case):
    for path, text in case.files.items():
        workspace.write(path, text)
    workspace.engine.rebuild()
    return list(failures(case, workspace.database))


@pytest.mark.parametrize("case", list(all_cases()), ids=lambda case: case.name)
def test_marks_hold(case, workspace):
    assert list(marks(case))
    if found := indexed(workspace, case):
        pytest.fail("\n".join(found), pytrace=False)
    problems = dict(workspace.rows("SELECT path, detail FROM files WHERE status != 'indexed'"))
    assert problems.keys() == case.partial, problems
    assert not any("fault" in detail for detail in problems.values())


@pytest.mark.parametrize(
    "mark", ["call f -> g", "call f -> nothing", "call h -> f", "call f -> f | confidence=probable"]
)
def test_a_wrong_mark_fails(mark, workspace):
    source = f"void f() {{}}\nvoid g() {{ f(); }}  // {mark}\n"
    assert len(indexed(workspace, Case("wrong", {"main.cc": source}, set()))) == 1
