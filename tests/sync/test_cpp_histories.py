"""After any history of edits to C and C++, the index equals a rebuild, and little work is done."""

import json
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from tests.sync.samples import CPP_PROJECTS, lay_out, put
from tests.sync.support import differences, rebuilt_graph
from tests.sync.test_histories import Editing, check_each_edit, moments, picks, run_histories

HALF_TYPED = ("", "void f(", "struct S {", "}", "#if X", "#endif", "/*", '"', "a->", "template <")
SETTINGS = (
    "",
    'languages = ["c", "python"]',
    'languages = ["cpp"]',
    'include-paths = ["{folder}"]',
    'defines = ["LEVEL=3", "_WIN32"]',
    'exclude = ["{path}"]',
)
FLAGS = ("-I../{folder}", "-DFAST=0 -DLEVEL=3", None, "damaged")
# Overloads, lambdas and the branches of an `#if` share a name, so their chunks tell them apart.
CALLS_ELSEWHERE = """
    SELECT path, line, col, kind, callee_chunk_id, confidence, score
    FROM call_edges WHERE path <> ?
"""


class EditingCpp(Editing):
    suffixes = (".c", ".cc", ".h", ".py")

    @initialize(names=st.lists(st.sampled_from(list(CPP_PROJECTS)), min_size=1, max_size=2))
    def start(self, names):
        super().start(names)

    @rule(pick=picks, other=picks, moment=moments)
    def edit_twice(self, pick, other, moment):
        self.edit(pick, "later")
        self.edit(other, moment)

    @rule(pick=picks, line=picks, text=st.sampled_from(HALF_TYPED), moment=moments)
    def shift_or_break(self, pick, line, text, moment):
        self.splice(pick, line, 0, [text], moment)

    @rule(pick=picks, line=picks, other=picks, moment=moments)
    def include(self, pick, line, other, moment):
        self.splice(pick, line, 0, [f'#include "{Path(self.source(other)).name}"'], moment)

    @rule(pick=picks, beside=picks, is_moved=st.booleans(), moment=moments)
    def add(self, pick, beside, is_moved, moment):
        """A file of the same name in another folder, which an include may then mean."""
        path = self.source(pick)
        target = Path(self.source(beside)).parent.joinpath("new", Path(path).name).as_posix()
        self.workspace.write(target, (self.workspace.root / path).read_bytes())
        if is_moved:
            self.workspace.remove(path)
        self.index(moment)

    @rule(pick=picks, setting=st.sampled_from(SETTINGS), moment=moments)
    def change_settings(self, pick, setting, moment):
        path = self.source(pick)
        setting = setting.format(path=path, folder=path.partition("/")[0])
        self.workspace.write("pyproject.toml", f"[tool.indexer]\n{setting}\n")
        self.index(moment)

    @rule(pick=picks, flags=st.sampled_from(FLAGS), moment=moments)
    def configure(self, pick, flags, moment):
        path, text = self.source(pick), flags
        if flags and flags != "damaged":
            command = f"cc {flags.format(folder=path.partition('/')[0])}"
            text = json.dumps(
                [{"directory": "/ci/build", "file": f"../{path}", "command": command}]
            )
        put(self.workspace, "build/compile_commands.json", text)
        self.index(moment)


def test_random_histories():
    run_histories(EditingCpp, 0.5)


@pytest.mark.parametrize("name", CPP_PROJECTS)
def test_each_edit_and_its_undoing(workspace, name):
    check_each_edit(workspace, name, CALLS_ELSEWHERE)


def test_two_workers_agree_with_updates(workspace):
    templates = lay_out(workspace, CPP_PROJECTS)
    assert workspace.update().problems == {}
    for path, template in templates.items():
        put(workspace, path, template.render(dict(enumerate([1] * len(template.places[:1])))))
    workspace.update()
    assert differences(workspace.graph(), rebuilt_graph(workspace.root, workers=2)) == []


SHOP = {
    "cart.h": """
        #define TWICE(x) ((x) + (x))
        struct Cart {
          int total() const { return 1; }
          void add(int item);
          virtual void clear() {}
        };
        inline int tax(int price) { return price; }
    """,
    "cart.cc": '#include "cart.h"\nvoid Cart::add(int item) {}',
    "totals.cc": '#include "cart.h"\nint sum(Cart& cart) { return TWICE(cart.total()); }',
    "adds.cc": '#include "cart.h"\nvoid fill(Cart& cart) { cart.add(1); }',
    "clears.cc": '#include "cart.h"\nvoid empty(Cart& cart) { cart.clear(); }',
    "taxes.cc": '#include "cart.h"\nint due() { return tax(1); }',
    "module.cc": '#include "cart.h"\nPYBIND11_MODULE(shop, m) { m.def("tax", &tax); }',
    "bound.py": "import shop\nshop.tax(1)",
    "unbound.py": "import shop\nshop.other(1)",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "readers"),
    [
        ("cart.h", "return 1;", "return tax(2);", ""),
        ("cart.h", "struct Cart", "// What is bought.\n\nstruct Cart", ""),
        ("cart.h", "(x) + (x)", "2 * (x)", ""),
        ("cart.h", "void add(", "void unused();\nvoid add(", ""),
        ("cart.h", "int total() const", "long total() const", "totals.cc"),
        ("cart.h", "void add(", "void add(double);\nvoid add(", "adds.cc cart.cc"),
        ("cart.h", "int price", "long price", "module.cc taxes.cc"),
        ("cart.h", "int tax(", "int duty(", "bound.py module.cc taxes.cc"),
        ("cart.cc", "{}", "{ clear(); }", ""),
        ("taxes.cc", "int due", "struct Bag : Cart { void clear() {} };\nint due", "clears.cc"),
        ("module.cc", "m.def(", 'm.def("more", &tax); m.def(', ""),
    ],
)
def test_an_edit_resolves_only_its_readers(workspace, path, old, new, readers):
    workspace.index(SHOP)
    workspace.replace(path, old, new)
    assert set(workspace.checked_update().resolved) == {path, *readers.split()}
