"""Chains that are too long for each file to record every link."""

import pytest

LENGTH = 180  # Few enough files for an update to choose among them.

CHAINS = {
    "imports": ("def origin(): ...\n", "from m{last} import origin\norigin()\n"),
    "stars": ("def origin(): ...\n", "from m{last} import *\norigin()\n"),
    "bases": (
        "class C:\n    def origin(self): ...\n",
        "import m{last}\nclass C(m{last}.C): ...\nC().origin()\n",
    ),
}


def chain(shape, length):
    first, link = CHAINS[shape]
    return {"m0.py": first} | {f"m{n}.py": link.format(last=n - 1) for n in range(1, length)}


@pytest.mark.parametrize("shape", CHAINS)
def test_an_edit_at_one_end_reaches_the_other(workspace, shape):
    workspace.index(chain(shape, LENGTH))
    end = f"m{LENGTH - 1}.py"
    before = {one for one in workspace.callees(end) if one.endswith("origin")}
    workspace.write("m3.py", CHAINS[shape][0])
    workspace.checked_update()
    after = {one for one in workspace.callees(end) if one.endswith("origin")}
    assert [one.partition(":")[0] for one in (*before, *after)] == ["m0.py", "m3.py"]


@pytest.mark.parametrize("shape", CHAINS)
def test_the_stored_reads_do_not_grow_with_the_square_of_the_length(workspace, shape):
    sizes = []
    for length in (200, 400):
        workspace.index(chain(shape, length))
        sizes += workspace.rows("SELECT sum(length(hashes)) FROM reads")[0]
    assert sizes[1] < 2 * sizes[0]
