import shutil
import subprocess
import sys

import pytest

from indexer import Index, IndexerError, QueryError, UnknownSymbolError, Widening
from tests.query.support import SHOP, commit, git, indexed, replace, write

SUITE = {
    "lib.py": """
        import functools

        def by_fixture(): ...
        def by_autouse(): ...
        def by_set_up(): ...
        def by_mixin(): ...
        def by_wrapper(): ...
        def by_callback(): ...
        def by_repr(): return ""
        def by_nested(): ...
        def by_parameter(): ...
        def by_fake(): ...
        def by_route(): ...
        def by_hook(): ...
        def on_import(): ...

        def logged(function):
            @functools.wraps(function)
            def wrapper():
                by_wrapper()
            return wrapper

        @logged
        def wrapped(): ...

        def sort_it():
            return sorted([1], key=lambda item: by_callback())

        class Shown:
            def __repr__(self): return by_repr()

        class AlsoShown(Shown): ...

        def drive(thing): thing.poke()

        on_import()
        """,
    "tests/conftest.py": """
        import pytest, lib

        @pytest.fixture
        def inner(): lib.by_fixture()

        @pytest.fixture
        def outer(inner): ...
        """,
    "tests/auto/conftest.py": """
        import pytest, lib

        @pytest.fixture(autouse=True)
        def always(): lib.by_autouse()

        def pytest_runtest_setup(item): lib.by_hook()
        """,
    "tests/auto/test_auto.py": "def test_auto(): ...",
    "tests/test_routes.py": """
        import atexit, lib

        @atexit.register
        def route(): lib.by_route()

        def test_route(): ...
        """,
    "tests/test_lib.py": """
        import unittest, pytest, lib

        def test_fixture(outer): ...
        def test_wrapped(): lib.wrapped()
        def test_callback(): lib.sort_it()
        def test_repr(): "%r" % [lib.AlsoShown()]

        def test_nested():
            def command(): lib.by_nested()

        @pytest.mark.parametrize("function", [lib.by_parameter])
        def test_parameter(function): ...

        class Fake:
            def poke(self): lib.by_fake()

        def test_fake(): lib.drive(Fake())

        class Mixin:
            def test_shared(self): lib.by_mixin()

        class Base(unittest.TestCase):
            def setUp(self): lib.by_set_up()

        class Derived(Mixin, Base):
            def test_own(self): ...

        class TestOverriding(Mixin):
            def test_shared(self): ...
        """,
}


@pytest.fixture(scope="module")
def suite(tmp_path_factory) -> Index:
    return indexed(tmp_path_factory.mktemp("suite"), SUITE)


@pytest.fixture
def repository(tmp_path) -> Index:
    commit(write(tmp_path, SHOP))
    return Index(tmp_path)


def changed(answer):
    return [symbol.qualified_name for symbol in answer.changed]


def test_callers_files_and_tests(shop):
    answer = shop.impact("round_price")
    assert [caller.qualified_name for caller in answer.direct_callers] == ["Cart.total"]
    assert [(caller.qualified_name, caller.depth) for caller in answer.indirect_callers] == [
        ("GiftCart.wrap", 2),
        ("checkout", 2),
        ("test_total", 2),
        ("gift", 3),
        ("run", 3),
        ("main", 4),
        ("<module>", 5),
    ]
    assert answer.affected_files == (
        "shop/cart.py",
        "shop/service.py",
        "tests/test_cart.py",
        "main.py",
    )
    assert answer.affected_tests == ("tests/test_cart.py::test_total",)
    assert shop.impact("round_price", tests=False).affected_tests == ()


def test_unresolved_calls_make_a_lower_bound(shop):
    answer = shop.impact("round_price")
    assert answer.lower_bound
    assert "shop/service.py:28" in answer.notices[0]
    assert not shop.impact("Cart.currency").lower_bound
    assert "--depth" in shop.impact("Store.save", depth=1).notices[0]


def test_a_chain_is_as_sure_as_its_weakest_call(shop):
    answer = shop.impact("Report.start")
    assert {caller.confidence for caller in answer.indirect_callers} == {"probable"}
    assert shop.impact("Report.start", min_confidence="certain").direct_callers == ()


def test_a_class_changes_with_its_methods_and_outside_code_has_callers(shop):
    assert len(shop.impact("Cart").affected_tests) == 2
    assert shop.impact("subprocess.run").direct_callers[0].qualified_name == "Store.save"


@pytest.mark.parametrize(
    ("symbol", "tests"),
    [
        ("by_fixture", ["test_lib.py::test_fixture"]),
        ("by_autouse", ["auto/test_auto.py::test_auto"]),
        ("by_hook", ["auto/test_auto.py::test_auto"]),
        ("by_set_up", ["test_lib.py::Derived::test_own", "test_lib.py::Derived::test_shared"]),
        ("by_mixin", ["test_lib.py::Derived::test_shared"]),
        ("by_wrapper", ["test_lib.py::test_wrapped"]),
        ("by_callback", ["test_lib.py::test_callback"]),
        ("by_repr", ["test_lib.py::test_repr"]),
        ("by_nested", ["test_lib.py::test_nested"]),
        ("by_parameter", ["test_lib.py::test_parameter"]),
        ("by_fake", ["test_lib.py::test_fake"]),
        ("by_route", ["test_routes.py::test_route"]),
    ],
)
def test_tests_are_found_without_a_written_call(suite, symbol, tests):
    assert suite.impact(symbol).affected_tests == tuple(f"tests/{name}" for name in tests)


def test_a_shared_decorator_does_not_spread_a_change_to_all_that_it_wraps(tmp_path):
    source = """
        def log(): ...
        def retried(function):
            def wrapper():
                log()
                return function()
            return wrapper

        @retried
        def load(): ...

        @retried
        def save(): ...

        def plain(): ...
        again = retried(plain)
        """
    suite = """
        import lib
        def test_load(): lib.load()
        def test_save(): lib.save()
        """
    index = indexed(tmp_path, {"lib.py": source, "test_lib.py": suite})
    assert index.impact("load").affected_tests == ("test_lib.py::test_load",)
    assert len(index.impact("log").affected_tests) == 2
    write(tmp_path, {"test_again.py": "import lib\ndef test_again(): lib.again()"})
    assert index.impact("plain").affected_tests == ("test_again.py::test_again",)


def test_a_tests_own_callback_does_not_lead_to_other_tests(tmp_path):
    source = """
        def helper(): ...
        class Job:
            def step(self): ...
            def run(self): self.step()
        """
    suite = """
        import lib
        def test_plain(): lib.Job().run()
        def test_custom():
            class Custom(lib.Job):
                def step(self): lib.helper()
            Custom().run()
        """
    index = indexed(tmp_path, {"lib.py": source, "test_lib.py": suite})
    assert index.impact("helper").affected_tests == ("test_lib.py::test_custom",)


def test_code_that_runs_on_import_selects_the_files_that_import_it(suite):
    answer = suite.impact("on_import")
    files = "tests/auto/test_auto.py", "tests/test_lib.py", "tests/test_routes.py"
    assert answer.selection == files
    assert answer.widened == (Widening(files, "on_import may run on import, for 3 test files."),)


def test_pytest_accepts_the_node_ids(suite):
    node_ids = suite.impact("lib.py").affected_tests
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *node_ids]
    done = subprocess.run(command, cwd=suite.root, capture_output=True, text=True)
    assert f"{len(node_ids)} passed" in done.stdout
    assert len(node_ids) == 12


def test_a_clean_tree_has_no_impact(repository):
    replace(repository.root, "shop/cart.py", "class Cart:", "# A comment.\n\nclass Cart:")
    source = repository.root / "main.py"
    source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    assert set(repository.diff_impact().totals.values()) == {0}


def test_an_edit_changes_only_its_own_function(repository):
    replace(repository.root, "shop/cart.py", '"EUR"', '"USD"')
    write(repository.root, {"tests/test_new.py": "import os\ndef test_new(): ..."})
    answer = repository.diff_impact()
    assert changed(answer) == ["Cart.currency", "test_new"]
    assert answer.affected_tests == (
        "tests/test_cart.py::test_currency",
        "tests/test_new.py::test_new",
    )


def test_a_renamed_function_lists_the_calls_that_it_leaves_broken(repository):
    write(repository.root, {"alias.py": "from shop.service import gift as present\npresent()"})
    commit(repository.root)
    replace(repository.root, "shop/cart.py", "def total", "def amount")
    replace(repository.root, "shop/service.py", "def gift", "def donate")
    answer = repository.diff_impact()
    assert answer.removed == ("shop/cart.py:Cart.total", "shop/service.py:gift")
    broken = {call.caller for call in answer.broken_calls}
    assert broken == {"GiftCart.wrap", "checkout", "test_total", "<module>"}
    assert "tests/test_cart.py::test_total" in answer.affected_tests
    assert repository.impact("Cart.total").totals["broken_calls"] == 3
    with pytest.raises(UnknownSymbolError):
        repository.impact("never_there")


def test_a_deleted_module_leaves_its_callers_broken(tmp_path):
    commit(write(tmp_path, {"gone.py": "def f(): ...", "a.py": "import gone\ndef g(): gone.f()"}))
    (tmp_path / "gone.py").unlink()
    answer = Index(tmp_path).diff_impact()
    assert (answer.removed, [call.caller for call in answer.broken_calls]) == (
        ("gone.py:f",),
        ["g"],
    )


@pytest.mark.parametrize(
    ("old", "new", "tests"),
    [
        ("RATE = 1", "RATE = 2", ["test_taxed"]),
        ("import os", "import os, sys", []),
        (
            "import os",
            "import os\nos.environ.clear()",
            ["test_free", "test_override", "test_taxed"],
        ),
        ("import os", "import os\nif (", ["test_free", "test_override", "test_taxed"]),
        ("    def go(self): return 2\n", "", ["test_override"]),
        ("flag = 1", "flag = 2", ["test_override"]),
    ],
)
def test_changes_outside_any_function(tmp_path, old, new, tests):
    library = """
        'Prices.'
        import os
        RATE = 1
        DOUBLE = RATE * 2
        def taxed(): return DOUBLE
        def free(): return 0
        class Base:
            def go(self): return 1
        class Sub(Base):
            flag = 1
            def go(self): return 2
        """
    suite = """
        import lib
        def test_taxed(): lib.taxed()
        def test_free(): lib.free()
        def test_override(): lib.Sub().go()
        """
    commit(write(tmp_path, {"lib.py": library, "test_lib.py": suite}))
    replace(tmp_path, "lib.py", old, new)
    assert Index(tmp_path).diff_impact().affected_tests == tuple(f"test_lib.py::{t}" for t in tests)


def test_a_branch_is_compared_with_where_it_left(repository):
    root = repository.root
    git(root, "branch", "feature")
    replace(root, "shop/jobs.py", '"backup"', '"copy"')
    commit(root)
    git(root, "switch", "feature")
    replace(root, "shop/cart.py", '"EUR"', '"USD"')
    git(root, "commit", "-am", "Change the currency")
    assert changed(repository.diff_impact("main...")) == ["Cart.currency"]
    assert changed(repository.diff_impact("main")) == ["Cart.currency", "Backup.start"]


def test_the_workspace_may_be_a_folder_of_the_repository(tmp_path):
    commit(write(tmp_path, {"sub/a b.py": "def f(): 1", "other.py": "def g(): 1"}))
    write(tmp_path, {"sub/a b.py": "def f(): 2", "other.py": "def g(): 2"})
    answer = Index(tmp_path / "sub").diff_impact()
    assert (changed(answer), answer.removed) == (["f"], ())


def test_a_revision_cannot_act_as_an_option(repository):
    for revision in "--output=written", "--output=written...", "-h", "nowhere", "", "a\0", "^HEAD":
        with pytest.raises(QueryError, match="not a commit"):
            repository.diff_impact(revision)
    assert not (repository.root / "written").exists()


def test_a_diff_runs_none_of_the_repositorys_filters(repository):
    git(repository.root, "config", "filter.mark.clean", "touch filtered; cat")
    write(repository.root, {".gitattributes": "*.py filter=mark"})
    replace(repository.root, "shop/cart.py", '"EUR"', '"USD"')
    assert changed(repository.diff_impact()) == ["Cart.currency"]
    assert not (repository.root / "filtered").exists()


def test_a_diff_needs_git_and_a_repository(repository, monkeypatch):
    shutil.rmtree(repository.root / ".git")
    with pytest.raises(IndexerError, match="no repository"):
        repository.diff_impact()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(IndexerError, match="needs git"):
        repository.diff_impact()


def test_a_stub_is_in_the_diff_only_once_it_changes(tmp_path):
    index = indexed(tmp_path, {"native.pyi": "def load() -> int: ...\n"})
    commit(index.root)
    assert changed(index.diff_impact()) == []
    replace(index.root, "native.pyi", "int", "str")
    assert changed(index.diff_impact()) == ["load"]
    assert changed(index.impact("native.pyi:load")) == ["load"]
