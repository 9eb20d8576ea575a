import random
from dataclasses import astuple

import pytest

from indexer import AmbiguousSymbolError, Import, Index, UnknownSymbolError
from indexer.cli.diagrams import as_mermaid
from indexer.query.overview.cycles import knots, loops
from tests.query.support import indexed

TOWN = {
    "src/town/__init__.py": "from town.core.model import Model\n",
    "src/town/core/__init__.py": "",
    "src/town/core/model.py": """
        from typing import TYPE_CHECKING

        from town.core import fields
        from town.web.views import render

        if TYPE_CHECKING:
            from town.admin import Site


        class Model:
            def save(self): ...

            def report(self):
                from town.mail import send

                send(self)


        def store(model: Model):
            model.save()
        """,
    "src/town/core/fields.py": "import town.core.model\n",
    "src/town/core/util/text.py": "def tidy(): ...\n",
    "src/town/web/util/html.py": "def escape(): ...\n",
    "src/town/web/views.py": """
        from flask import Flask

        from town.core.fields import town
        from town.core.model import Model, store

        app = Flask(__name__)


        class Page(Model):
            def save(self): ...


        @app.get("/pages")
        def render():
            store(Page())
        """,
    "src/town/mail.py": "from town.core.model import Model\n\n\ndef send(model: Model): ...\n",
    "src/town/admin.py": "from town.mail import send\n\n\nclass Site: ...\n",
    "manage.py": """
        from town.admin import Site
        from town.gone import nothing

        if __name__ == "__main__":
            Site()
        """,
    "tests/test_model.py": """
        from town.core.model import Model


        def test_save():
            Model().save()
        """,
}
CORE, WEB, MAIL, ADMIN = (f"src/town/{name}" for name in ("core", "web", "mail.py", "admin.py"))


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("town"), TOWN)


def paths(answer):
    return [part.path for part in answer.parts]


def test_a_folder_that_holds_only_a_folder_gives_way_to_it(town):
    answer = town.overview("")
    assert [astuple(part) for part in answer.parts] == [
        ("src/town", "folder", 9, 11, 48, False, 2),
        ("manage.py", "file", 1, 0, 5, False, 0),
        ("tests", "folder", 1, 1, 5, True, 0),
    ]
    assert astuple(answer.whole) == ("", "folder", 11, 12, 58, False, 2)


def test_with_no_path_the_folder_with_most_of_the_code_is_opened(town):
    assert {CORE, WEB, "manage.py", "tests"} < set(paths(town.overview()))
    assert "tests" not in paths(town.overview(tests=False))


@pytest.mark.parametrize("name", [CORE, f"{CORE}/", "core", "town.core", "town/core"])
def test_a_folder_is_named_by_its_path_its_end_or_its_package(town, name):
    assert town.overview(name).whole.path == CORE


def test_a_folder_is_named_from_the_current_one(town, monkeypatch):
    monkeypatch.chdir(town.root / WEB)
    assert town.overview(".").whole.path == WEB
    assert town.overview("../core").whole.path == CORE
    assert town.overview(str(town.root)).whole.path == ""


def test_a_wrong_folder_gets_the_choices(town):
    with pytest.raises(AmbiguousSymbolError) as error:
        town.overview("util")
    assert error.value.choices == (f"{CORE}/util/", f"{WEB}/util/")
    with pytest.raises(UnknownSymbolError, match="no folder, package or file") as error:
        town.overview("src/town/wob")
    assert error.value.choices[0] == WEB


def test_dependencies_count_each_kind_of_import_and_no_call_of_an_override(town):
    assert [astuple(one) for one in town.overview("town").dependencies] == [
        (WEB, CORE, 2, 0, 0, 1, "on_import", False),
        ("src/town/__init__.py", CORE, 1, 0, 0, 0, None, False),
        (ADMIN, MAIL, 1, 0, 0, 0, "typing", False),
        (CORE, WEB, 1, 0, 0, 0, "on_import", True),
        (MAIL, CORE, 1, 0, 0, 0, "later", False),
        (CORE, MAIL, 0, 1, 0, 1, "later", True),
        (CORE, ADMIN, 0, 0, 1, 0, "typing", True),
    ]


def test_code_does_not_depend_on_what_its_subclasses_or_its_tests_hand_to_it(tmp_path):
    files = {
        "base.py": """
            class Rows:
                def __init__(self): ...

            class Field:
                iterator = Rows

                def choices(self):
                    return self.iterator()

            class Storage:
                def save(self):
                    self.write()
            """,
        "sorting.py": """
            from base import Field as Plain, Rows

            class SortedRows(Rows): ...

            class SortedField(Plain):
                iterator = SortedRows

            Plain()
            """,
        "test_base.py": """
            from base import Storage

            class Fake(Storage):
                def write(self): ...
            """,
    }
    answer = indexed(tmp_path, files).overview()
    assert [(one.user, one.used, one.calls) for one in answer.dependencies] == [
        ("sorting.py", "base.py", 1),
        ("test_base.py", "base.py", 0),
    ]
    assert not Index(tmp_path).overview("test_base.py").hot_spots


def test_lazy_and_typing_imports_make_cycles_of_their_own(town):
    model = f"{CORE}/model.py"
    assert [(one.runs, one.parts, one.closed_by) for one in town.overview("town").cycles] == [
        ("on_import", (CORE, WEB), (Import(model, 4, f"{WEB}/views.py"),)),
        ("later", (CORE, MAIL, WEB), (Import(model, 14, MAIL),)),
        ("typing", (ADMIN, CORE, MAIL, WEB), (Import(model, 7, ADMIN),)),
    ]


def test_a_file_has_no_parts_but_has_its_ties_to_the_rest(town):
    answer = town.overview("town.core.model")
    assert (answer.whole.kind, answer.parts) == ("file", ())
    assert {one.used for one in answer.uses} == {f"{CORE}/fields.py", WEB, MAIL, ADMIN}
    assert {one.user for one in answer.used_by} >= {"tests", WEB}


def test_hot_spots_count_the_other_files_and_tests_apart(town):
    spots = [
        (h.symbol.qualified_name, h.files, h.test_files) for h in town.overview(CORE).hot_spots
    ]
    assert spots == [("Model", 2, 1), ("store", 1, 0), ("Model.save", 0, 1)]


def test_the_ways_in_are_scripts_triggers_and_exports(town):
    answer = town.overview(limit=2)
    assert [(one.kind, one.name, one.symbol.qualified_name) for one in answer.ways_in] == [
        ("script", "manage.py", "<module>"),
        ("route", "GET /pages", "render"),
    ]
    assert answer.ways_in_by_kind == {"script": 1, "route": 1, "export": 1}
    assert (answer.totals["ways_in"], answer.next_offset) == (3, 2)


def test_it_says_what_it_left_out(town):
    assert "manage.py:2" in town.overview().notices[0]
    assert town.overview(CORE).complete
    assert "only test files" in town.overview("tests", tests=False).notices[0]


def test_it_covers_every_language_or_the_one_asked_for(tmp_path):
    files = {"app/main.py": "def f(): ...\n", "native/a.c": "int f(void) { return 1 +; }}} (\n"}
    index = indexed(tmp_path, files)
    for answer in index.overview(""), index.overview("native"):
        assert "read in full: native/a.c" in answer.notices[0]
    python = index.overview("", language="python")
    assert (paths(python), python.complete) == (["app"], True)
    assert paths(index.graph(f"{tmp_path}/", language="c")) == ["native"]
    assert "no c files" in index.overview("app", language="c").notices[0]


def test_a_graph_of_a_folder_or_package_has_its_parts(town):
    for name in "town", "src/town/":
        graph = town.graph(name, limit=2)
        assert paths(graph) == [CORE, WEB]
        assert [(one.user, one.used) for one in graph.dependencies] == [(WEB, CORE), (CORE, WEB)]
        assert "2 of 5 parts" in graph.notices[0]
    assert [node.path for node in town.graph("town").nodes] == ["src/town/__init__.py"]
    assert not town.graph("src/town/__init__.py").parts
    with pytest.raises(UnknownSymbolError, match="no folder"):
        town.graph("store/")
    with pytest.raises(AmbiguousSymbolError, match="2 folders"):
        town.graph("util")


def test_a_package_keeps_the_calls_of_its_module_and_an_unclear_name_its_choices(tmp_path):
    files = {
        "kit/__init__.py": "from kit.tools import load\n\nload()\n",
        "kit/tools.py": "def load(): ...\ndef jobs(): ...\n",
        "jobs/nightly.py": "def jobs(): ...\n",
    }
    index = indexed(tmp_path, files)
    package, module = index.graph("kit"), index.graph("kit/__init__.py")
    assert (package.nodes, package.links, package.total) == (module.nodes, module.links, 2)
    drawn = as_mermaid(package)
    assert 'n0 -->|"certain"| n1' in drawn
    assert 'n2 -->|"1 import"| n3' in drawn
    with pytest.raises(AmbiguousSymbolError, match="2 definitions"):
        index.graph("jobs")
    assert paths(index.graph("jobs/")) == ["jobs/nightly.py"]


@pytest.mark.parametrize("seed", range(30))
def test_the_closing_imports_break_every_cycle_and_none_can_be_spared(seed):
    chance = random.Random(seed)
    weights = {tuple(chance.sample("abcdefgh", 2)): chance.randint(1, 5) for _ in range(16)}
    closing = {pair for loop in loops({"on_import": weights}) for pair in loop.closing}
    rest = weights.keys() - closing
    assert not knots(rest)
    assert all(knots({*rest, pair}) for pair in closing)
