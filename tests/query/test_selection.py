"""Which tests a changed function selects, from source alone."""

import pytest

from tests.query.support import indexed

FILES = {
    "lib.py": """
        import functools

        class Shape:
            def area(self): return 0
            def describe(self): return self.area()
            @classmethod
            def unit(cls): return cls.side()
            @classmethod
            def side(cls): return 0

        class Square(Shape):
            def area(self): return 1
            @classmethod
            def side(cls): return 1
            def __repr__(self): return ""

        class Circle(Shape):
            def area(self): return 3

        def square(): return Square()
        def measure(shape: Shape | Square): return isinstance(shape, Square) or shape.describe()

        @functools.cache
        def rate(): return 1

        def run(job): return job()
        def first(): ...
        def second(): ...

        class Machine:
            def fire(self, event): getattr(self, event)()
            def reset(self): ...
            def start(self): ...
        """,
    "plugins.py": """
        import atexit
        KNOWN = []
        class Plugin:
            def __init_subclass__(cls): KNOWN.append(cls)
            def load(self): ...
        class Export(Plugin):
            def load(self): ...
        @atexit.register
        class Packed:
            def pack(self): ...
        def load_all():
            for plugin in KNOWN: plugin().load()
        """,
    "test_lib.py": """
        import lib
        def test_square(): lib.measure(lib.square())
        def test_circle(): lib.measure(lib.Circle())
        def test_unit(): lib.Square.unit()
        def test_rate(): lib.rate()
        def test_clear(): lib.rate.cache_clear()
        def test_first(): lib.run(lambda: lib.first())
        def test_second(): lib.run(lambda: lib.second())
        def test_fire(event): lib.Machine().fire(event)
        def test_reset(): lib.Machine().reset()
        """,
    "test_plugins.py": "import plugins\ndef test_load(): plugins.load_all()",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("selection"), FILES)


@pytest.mark.parametrize(
    ("symbol", "tests"),
    [
        pytest.param("Square.area", ["square"], id="an override needs an object"),
        pytest.param("Square.__repr__", ["square"], id="an annotation or a receiver is no object"),
        pytest.param("Square.side", ["unit"], id="a class method needs only its class"),
        pytest.param("rate", ["rate"], id="a function's attribute does not run it"),
        pytest.param("first", ["first"], id="a callback runs for its own test"),
        pytest.param("Machine.start", ["fire"], id="a computed name counts where it is fetched"),
        pytest.param("Packed.pack", ["load"], id="a decorator may call what nothing else does"),
        pytest.param("Export.load", ["load"], id="a subclass registers itself"),
    ],
)
def test_selected(index, symbol, tests):
    assert [one.partition("::test_")[2] for one in index.impact(symbol).affected_tests] == tests


def test_a_variable_that_only_rebinds_itself_counts_for_the_importers(tmp_path):
    files = {
        "urls.py": "def view(): ...\npatterns = [view]\npatterns = patterns + []",
        "test_urls.py": "import urls\ndef test_it(): ...",
        "test_other.py": "def test_other(): ...",
    }
    assert indexed(tmp_path, files).impact("view").affected_tests == ("test_urls.py::test_it",)


@pytest.mark.parametrize(
    ("symbol", "tests", "whole_files"),
    [
        ("for_all", ["eager", "lazy", "plain"], ["test_eager.py", "test_mixed.py"]),
        ("for_some", ["eager", "lazy"], ["test_eager.py"]),
    ],
)
def test_a_file_is_whole_only_if_all_its_tests_import_the_change(
    tmp_path, symbol, tests, whole_files
):
    files = {
        "core.py": "def for_all(): ...\nfor_all()",
        "extra.py": "def for_some(): ...\nfor_some()",
        "test_eager.py": "import core, extra\ndef test_eager(): ...",
        "test_mixed.py": "import core\ndef test_lazy(): import extra\ndef test_plain(): ...",
    }
    answer = indexed(tmp_path, files).impact(symbol)
    assert [one.partition("::test_")[2] for one in answer.affected_tests] == tests
    assert [list(one.paths) for one in answer.widened] == [whole_files]


def test_requests_that_no_known_client_makes(tmp_path):
    files = {
        "site/urls.py": """
            from django.urls import path
            def home(request): ...
            def done(request): ...
            urlpatterns = [path("home/", home), path("done/", done)]
            """,
        "test_site.py": """
            from django.test import TestCase
            def test_home(browser): browser.get("/home/")
            class Checks(TestCase):
                def test_fetched(self): self.assertRedirects(None, "/done/")
                def test_spared(self):
                    self.assertRedirects(None, "/done/", fetch_redirect_response=False)
            """,
    }
    index = indexed(tmp_path, files)
    assert index.impact("home").affected_tests == ("test_site.py::test_home",)
    assert index.impact("done").affected_tests == ("test_site.py::Checks::test_fetched",)


def test_members_that_are_listed_matched_or_formatted(tmp_path):
    source = """
        import inspect
        class Rules:
            def check(self): ...
            @property
            def kind(self): ...
            @property
            def label(self): ...
        def listed(rules): return [f() for _, f in inspect.getmembers(rules, inspect.ismethod)]
        def formatted(rules): return "{r.label}".format(r=rules)
        def matched(rules):
            match rules:
                case Rules(kind="k"): ...
        """
    names = "listed", "formatted", "matched"
    suite = "".join(f"def test_{name}(): lib.{name}(lib.Rules())\n" for name in names)
    index = indexed(tmp_path, {"lib.py": source, "test_lib.py": f"import lib\n{suite}"})
    assert index.impact("check").affected_tests == ("test_lib.py::test_listed",)
    assert "test_lib.py::test_formatted" in index.impact("label").affected_tests
    assert [call.caller for call in index.callers("kind").calls] == ["matched"]


@pytest.mark.parametrize(
    ("library", "test"),
    [
        (
            "class Real:\n def get(self): ...\ndef go(one: Real): one.get()\ngo(Real())",
            "\n class Fake:\n  def get(self): lib.target()\n lib.go(Fake())",
        ),
        (
            "import argparse\nP = argparse.ArgumentParser()\n"
            "option = P.add_argument('-n', type=target)\ndef name(): return option",
            "lib.P.parse_args([])",
        ),
        (
            "import operator\nclass A:\n def run(self): target()",
            "lib.operator.methodcaller('run')(lib.A())",
        ),
        (
            "import subprocess\ndef go(): subprocess.run(['python', '-m', 'lib'])\n"
            "if __name__ == '__main__': target()",
            "lib.go()",
        ),
        (
            "R = {}\ndef keep(f):\n R[f.__name__] = f\n return f\n@keep\ndef job(x): target()\n"
            "def direct(): job(1)\ndef go(name): list(map(R[name], [1]))",
            "lib.go('job')",
        ),
        ("def go(): eval('target()')", "lib.go()"),
    ],
    ids=["fake", "assigned", "methodcaller", "script", "kept", "eval"],
)
def test_a_test_with_no_edge_is_selected(tmp_path, library, test):
    # With a second test, the selection is not empty, so the listed callers do not stand in for it.
    direct = "def test_direct(): getattr(lib, 'target')()" * ("eval" not in library)
    suite = f"import lib\n{direct}\ndef test_it():{test}"
    index = indexed(tmp_path, {"lib.py": f"def target(): ...\n{library}", "test_lib.py": suite})
    assert "test_lib.py::test_it" in index.impact("target").affected_tests
