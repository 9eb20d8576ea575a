"""Which edits to a module can make its import fail, or have another effect."""

from types import SimpleNamespace

import pytest

from indexer.languages.python.conventions.edits import PythonEdits

OLD = "import os\nimport web\nfrom typing import TYPE_CHECKING\nRATE = 1\nNAMES = []\nweb.start()\n"


def affects_import(old, new):
    edit = PythonEdits(SimpleNamespace(paths=list)).compare("lib.py", old, new)
    return edit is None or edit.affects_import


@pytest.mark.parametrize(
    "added",
    [
        "LIMIT = RATE * 60 + 1",
        "TABLE = {'a': (RATE, os.sep)}",
        "NAMES += ['a']",
        "NAMES.append(RATE)",
        "from collections import Counter",
        "if TYPE_CHECKING: import missing",
        "if __name__ == '__main__': print()",
        "def f(a: list[int] | None = RATE): missing()",
        "class A:\n    size = RATE\n    @property\n    def twice(self): ...",
    ],
)
def test_inert_code(added):
    assert not affects_import(OLD, OLD + added)


@pytest.mark.parametrize(
    "added",
    [
        "LIMIT = MISSING",
        "LIMIT = RATE / 0",
        "LIMIT = RATE + 'a'",
        "LIMIT = os.missing",
        "LIMIT = int('a')",
        "TABLE = {[]: 1}",
        "RATE.append(1)",
        "import missing",
        "from collections import Missing",
        "from web import route",
        "from os import *",
        "__all__ = ['RATE']",
        "def __getattr__(name): ...",
        "def f(a=os.getcwd()): ...",
        "def f(a: Missing): ...",
        "def f(a: 'int' | None): ...",
        "@web.patch(RATE)\ndef f(): ...",
        "class A(web.View): ...",
        "class A:\n    size = print()",
        "return 1",
    ],
)
def test_code_that_may_fail_or_have_an_effect(added):
    assert affects_import(OLD, OLD + added)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import signals\n", ""),
        ("import web\n@web.route\ndef f(): ...\n", "import web\n"),
        ("A = 1\nB = A\n", "B = A\nA = 1\n"),
        ("from __future__ import annotations\n", ""),
    ],
)
def test_a_removal_or_another_order(old, new):
    assert affects_import(old, new)
