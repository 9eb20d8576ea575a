"""What an update changes in files that nobody touched, and the work that it avoids."""

import os

import pytest

from indexer.sync import pending

CART = """
    class Cart:
        def total(self):
            return 1
    class Gift:
        def total(self):
            return 2
    def fill() -> Cart:
        cart = Cart()
        return cart
"""
SHOP = {
    "shop/__init__.py": "from shop.cart import fill\n",
    "shop/cart.py": CART,
    "till.py": "from shop import fill\nfill().total()\n",
}
TILL_CALLS = {"shop/cart.py:fill", "shop/cart.py:Cart.total"}


@pytest.fixture(params=["warm", "cold"])
def update(request, workspace):
    """Update as a daemon does, or as a command does, and compare with a rebuild."""

    def update():
        if request.param == "cold":
            workspace.restart()
        return workspace.checked_update()

    return update


def test_a_new_docstring_moves_the_callee_and_keeps_the_edge(workspace, update):
    workspace.index({"a.py": "import b\nb.f()\n", "b.py": "def f():\n    pass\n"})
    workspace.write("b.py", '"""One.\n\nTwo."""\ndef f():\n    """Three."""\n    pass\n')
    assert update().resolved == ["b.py"]
    assert workspace.rows("SELECT callee_chunk_id FROM call_edges") == [("b.py:4-6:function:f",)]


def test_a_name_that_was_missing_gains_its_edge(workspace, update):
    workspace.index({"a.py": "from b import f\nf()\n", "b.py": ""})
    assert workspace.rows("SELECT unresolved FROM call_sites") == [("missing_name",)]
    workspace.write("b.py", "def f(): ...\n")
    assert update().changed == ["b.py"]
    assert workspace.callees("a.py") == {"b.py:f"}


@pytest.mark.parametrize(
    ("far", "old", "new"),
    [
        ("def make() -> A: ...", "-> A", "-> B"),
        ("class make(A): ...", "(A)", "(B)"),
        ("from kinds import A as make", "A as", "B as"),
        ("__all__ = ['make']\nmake = A", "'make'", ""),
    ],
    ids=["return annotation", "base class", "re-export", "__all__"],
)
def test_a_change_two_imports_away_retargets_the_caller(workspace, update, far, old, new):
    workspace.index(
        {
            "kinds.py": """
                class A:
                    def run(self): return 1
                class B:
                    def run(self): return 2
            """,
            "fallback.py": "from kinds import B as make\n",
            "far.py": f"from kinds import A, B\n{far}\n",
            "near.py": "from fallback import *\nfrom far import *\n",
            "user.py": "from near import make\nmake().run()\n",
        }
    )
    query = "SELECT callee FROM call_edges WHERE name = 'run'"
    assert workspace.rows(query) == [("A.run",)]
    workspace.replace("far.py", old, new)
    update()
    assert workspace.rows(query) == [("B.run",)]


def test_an_override_in_a_new_file_becomes_a_candidate(workspace, update):
    workspace.index(SHOP)
    workspace.write(
        "sale.py", "from shop.cart import Cart\nclass Sale(Cart):\n    def total(self): return 0\n"
    )
    workspace.write("pay.py", "from shop.cart import Cart\ndef pay(cart: Cart): cart.total()\n")
    update()
    assert workspace.callees("pay.py") == {"shop/cart.py:Cart.total", "sale.py:Sale.total"}
    workspace.rename("sale.py", "sale.txt")
    update()
    assert workspace.callees("pay.py") == {"shop/cart.py:Cart.total"}
    workspace.rename("sale.txt", "sale.py")
    assert update().added == ["sale.py"]
    assert workspace.callees("pay.py") == {"shop/cart.py:Cart.total", "sale.py:Sale.total"}


def test_what_git_takes_away_and_brings_back(workspace, update):
    workspace.index(SHOP)
    original = workspace.graph()
    workspace.git("init", "--initial-branch=main")
    workspace.git("add", "--all")
    workspace.git("commit", "--message=Open")

    workspace.remove("shop/cart.py")
    assert update().removed == ["shop/cart.py"]
    assert workspace.callees("till.py") == set()
    workspace.git("restore", "shop/cart.py")
    update()
    assert workspace.graph() == original

    workspace.write("scratch.py", "from shop import fill\nfill()\n")
    assert update().added == ["scratch.py"]
    workspace.git("clean", "--force")
    update()
    assert workspace.graph() == original

    workspace.git("switch", "--create", "basket")
    workspace.git("mv", "shop/cart.py", "shop/basket.py")
    workspace.replace("shop/__init__.py", "cart", "basket")
    workspace.git("commit", "--all", "--message=Rename")
    update()
    assert workspace.callees("till.py") == {"shop/basket.py:fill", "shop/basket.py:Cart.total"}
    workspace.git("switch", "main")
    update()
    assert workspace.graph() == original


def test_a_renamed_then_deleted_package_leaves_nothing(workspace, update):
    workspace.index(SHOP)
    workspace.rename("shop", "store")
    update()
    assert [row for row in workspace.graph() if "shop/" in repr(row)] == []
    assert workspace.rows("SELECT 1 FROM chunks WHERE chunk_id GLOB 'store/*:Cart.total'")
    workspace.remove("store")
    update()
    assert workspace.rows("SELECT chunk_id FROM chunks") == [("till.py:1-2:module:<module>",)]
    assert workspace.rows("SELECT * FROM resolutions") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    return cart", "    print('filled', len([1]))\n    return cart"),
        ("    cart = Cart()\n    return cart", "    made = Cart()\n    return made"),
        ("        return 1", "        print(self)\n        return 1"),
        ("class Cart", "# A remark.\n\nclass Cart"),
        ("class Gift", "def unused(): ...\nclass Gift"),
    ],
    ids=["log line", "renamed local", "in a method", "shift", "unused function"],
)
def test_an_edit_that_others_cannot_see_resolves_one_file(workspace, update, old, new):
    workspace.index(SHOP)
    workspace.replace("shop/cart.py", old, new)
    assert update().resolved == ["shop/cart.py"]
    assert workspace.callees("till.py") == TILL_CALLS


def test_ids_survive_a_shift(workspace, update):
    workspace.index(SHOP)
    query = "SELECT id, file_id, parent_id, qualified_name FROM chunks"
    before = set(workspace.rows(query))
    workspace.replace("shop/cart.py", "class Cart", "def first(): ...\n\nclass Cart")
    update()
    assert before < set(workspace.rows(query))
    assert workspace.rows("SELECT start_line FROM chunks WHERE name = 'Cart'") == [(3,)]


def test_a_touched_file_is_not_indexed_again(workspace, update):
    workspace.index(SHOP)
    workspace.replace("till.py", "fill", "fill")
    assert pending(workspace.root, workspace.database) == []
    done = update()
    assert (done.added, done.changed, done.removed, done.resolved) == ([], [], [], [])


def test_an_edit_that_keeps_size_and_time_is_seen(workspace, update):
    workspace.index(SHOP)
    before = (workspace.root / "till.py").stat()
    workspace.replace("till.py", "total", "count")
    os.utime(workspace.root / "till.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert pending(workspace.root, workspace.database) == ["till.py"]
    assert update().changed == ["till.py"]


def test_a_batch_of_hundreds_of_files(workspace, update):
    workspace.index(SHOP | {"gone.py": "def gone(): ...\n"})
    workspace.remove("gone.py")
    for number in range(250):
        workspace.write(f"many/m{number}.py", SHOP["till.py"])
    assert len(update().added) == 250
    workspace.replace("shop/cart.py", "-> Cart:\n    cart = Cart", "-> Gift:\n    cart = Gift")
    update()
    assert workspace.callees("many/m7.py") == {"shop/cart.py:fill", "shop/cart.py:Gift.total"}


def test_a_moved_workspace_keeps_its_index(workspace, tmp_path):
    workspace.index(SHOP)
    workspace.close()
    moved = type(workspace)(workspace.root.rename(tmp_path / "moved"))
    assert moved.checked_update().resolved == []
    moved.close()


def test_an_edit_that_reaches_most_files_resolves_them_all(workspace):
    users = {f"use{number}.py": "from hub import make\nmake().run()\n" for number in range(220)}
    hub = "".join(f"class {name}:\n    def run(self): ...\n" for name in "AB")
    hub += "def make(): return A()\n"
    workspace.index(users | {"hub.py": hub, "alone.py": "", "gone.py": ""})
    workspace.replace("hub.py", "return A()", "return B()")
    workspace.remove("gone.py")
    done = workspace.checked_update()
    assert (done.changed, done.removed) == (["hub.py"], ["gone.py"])
    assert "alone.py" in done.resolved
    assert workspace.callees("use7.py") == {"hub.py:make", "hub.py:B.run"}
    workspace.replace("hub.py", "return B()", "return A()")
    workspace.checked_update()
    workspace.write("alone.py", "print()")
    assert workspace.checked_update().resolved == ["alone.py"]


def test_a_method_moves_within_a_long_line_of_ancestors(workspace):
    line = "class C0:\n    def run(self): ...\n"
    line += "".join(f"class C{number}(C{number - 1}): pass\n" for number in range(1, 50))
    workspace.index({"line.py": line, "use.py": "from line import C49\nC49().run()\n"})
    assert workspace.callees("use.py") == {"line.py:C49", "line.py:C0.run"}
    workspace.replace("line.py", "(C19): pass", "(C19):\n    def run(self): ...")
    workspace.checked_update()
    assert workspace.callees("use.py") == {"line.py:C49", "line.py:C20.run"}


@pytest.mark.parametrize("imported", ["origin", "*"])
def test_a_link_in_a_long_chain_of_imports_is_replaced(workspace, imported):
    links = {f"m{number}.py": f"from m{number - 1} import {imported}\n" for number in range(1, 60)}
    ends = {"m0.py": "def origin(): ...\n", "use.py": "from m59 import origin\norigin()\n"}
    workspace.index(links | ends)
    assert workspace.callees("use.py") == {"m0.py:origin"}
    workspace.write("m20.py", "def origin(): ...\n")
    workspace.checked_update()
    assert workspace.callees("use.py") == {"m20.py:origin"}
    workspace.write("m20.py", f"from m45 import {imported}\n")
    workspace.checked_update()
    assert workspace.callees("use.py") == set()


def test_an_override_counts_once_its_ancestor_joins_the_family(workspace):
    workspace.index(
        {
            "base.py": "class Job:\n    def run(self): ...\nclass Idle(Job): ...\n",
            "middle.py": "import base\nclass Timed: ...\n",
            "leaf.py": "import middle\nclass Nightly(middle.Timed):\n    def run(self): ...\n",
            "user.py": "import base\ndef start(job: base.Job): job.run()\n",
        }
    )
    workspace.replace("middle.py", "Timed", "Timed(base.Job)")
    workspace.checked_update()
    assert workspace.callees("user.py") == {"base.py:Job.run", "leaf.py:Nightly.run"}


def test_a_new_stub_reaches_the_users_of_its_module(workspace):
    workspace.index(
        {
            "pets.py": "class Cat:\n    def run(self): ...\nclass Dog:\n    def run(self): ...\n",
            "shop.py": "def buy(): return eval('pet')\n",
            "user.py": "import shop\nshop.buy().run()\n",
        }
    )
    workspace.write("shop.pyi", "import pets\ndef buy() -> pets.Dog: ...\n")
    workspace.checked_update()
    assert workspace.callees("user.py") == {"shop.py:buy", "pets.py:Dog.run"}
