"""Routes in answers, and the requests that lead to them."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from indexer import Trigger
from indexer.cli import cli
from indexer.languages.python.resolve import frameworks
from tests.query.support import indexed

FILES = {
    "views.py": """
        import doors
        def height(): ...
        def log(): ...
        def lonely(): ...
        def knock(): ...
        @doors.route("/tide")
        @doors.route("/sea")
        def tide(): return height()
        @doors.route("/report")
        def report(): ...
        class Shelf:
            def __init__(self): log()
            def show(self): ...
            def fill(self): ...
        doors.route("/show", Shelf.show)
        doors.route("/fill", Shelf.fill)
        class Listing(doors.View): ...
        doors.route("/list", Listing)
    """,
    "test_views.py": """
        import doors, pytest
        def test_tide(): doors.knock("/tide")
        def test_report(): doors.knock("/report")
        def test_any(): doors.knock(input())
    """,
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    more = str(Path(__file__).parents[1] / "python" / "resolve" / "frameworks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frameworks, "__path__", [*frameworks.__path__, more])
        frameworks.known.cache_clear()
        yield indexed(tmp_path_factory.mktemp("doors"), FILES)
    frameworks.known.cache_clear()


@pytest.mark.parametrize(
    ("symbol", "routes"),
    [
        ("height", ["GET /sea", "GET /tide"]),
        ("lonely", []),
        ("Shelf.show", ["GET /show"]),
        ("Shelf", ["GET /show", "GET /fill"]),
        ("Listing", ["GET /list"]),
    ],
)
def test_impact_names_the_routes_that_it_reaches_and_no_other(index, symbol, routes):
    answer = index.impact(symbol)
    assert [one.name for one in answer.triggers] == routes
    assert answer.totals["triggers"] == len(routes)


def test_impact_opens_with_them(index):
    shown = CliRunner().invoke(cli, ["impact", "height", "-C", str(index.root)]).stdout
    assert shown.split()[:7] == ["Triggers", "(2)", "route", "GET", "/sea", "tide", "views.py:6"]


def test_a_request_with_an_unknown_url_may_reach_any_route(index):
    answer = index.impact("height")
    assert answer.affected_tests == ("test_views.py::test_any", "test_views.py::test_tide")
    assert {one.confidence for one in answer.indirect_callers} == {"probable"}
    assert index.impact("lonely").affected_tests == ()
    certain = index.impact("height", min_confidence="certain")
    assert not certain.affected_tests and "2 calls below the minimum" in str(certain.notices)


def test_callers_of_a_route_count_and_list_it(index):
    answer = index.callers("tide")
    assert [(call.caller, call.syntax) for call in answer.calls] == [("test_tide", "indirect")]
    assert answer.hidden.unresolved == 1
    (call,) = index.callers("tide", unresolved=True).calls
    assert (call.caller, call.unresolved) == ("test_any", "unknown_route")


def test_it_is_no_call_of_a_function_that_shares_its_name(index):
    assert index.callers("views.knock").complete
    assert index.impact("views.knock").complete
    assert index.definition("test_views.py:4").definitions == ()


def test_other_questions_follow_an_indirect_call(index):
    assert [hop.syntax for hop in index.path("test_tide", "height").hops] == ["indirect", "call"]
    assert "test_tide" in [node.qualified_name for node in index.graph("tide").nodes]
    (found,) = index.definition("test_views.py:2").definitions
    assert found.symbol.qualified_name == "tide"
    assert index.stats().by_syntax["indirect"] == 3


def test_a_definition_with_a_trigger_is_an_entry_point_even_if_it_is_called(index):
    found = {one.symbol.qualified_name: one for one in index.entry_points().entry_points}
    assert found["tide"].triggers == (Trigger("route", "GET /sea"), Trigger("route", "GET /tide"))
    assert {one.category for one in found.values() if one.triggers} == {"framework"}
    assert found["Listing"].triggers
    unused = [name for name, one in found.items() if one.category == "unused"]
    assert sorted(unused) == ["knock", "lonely"]
