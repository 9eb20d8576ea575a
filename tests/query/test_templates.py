"""Templates in answers, and the files that only look like them."""

import time

import pytest

from indexer import UnknownSymbolError
from indexer.languages.python.extract import extract
from indexer.workspace import is_relevant
from tests.query.support import commit, indexed, replace

SITE = {
    "shop.py": """
        from django.shortcuts import render

        class Lamp:
            def caption(self): ...
            def spare(self): ...

        def shelf(request):
            return render(request, "shop/shelf.html", {"lamp": Lamp()})

        def html(): ...
        """,
    "templates/shop/shelf.html": '{% include "shop/row.html" %}\n',
    "templates/shop/row.html": "<p>\n  é {{ lamp.caption }}\n{# {{ lamp.spare }} #}\n",
    "docs/index.html": "{{ lamp.spare }}\n",
    "test_shop.py": """
        from shop import shelf

        def test_shelf():
            shelf(None)
        """,
}
TEST = ("test_shop.py::test_shelf",)


def rows(index, sql):
    return [tuple(row) for row in index.sql(sql).rows]


@pytest.fixture
def site(tmp_path):
    return indexed(tmp_path, SITE)


def test_only_templates_are_indexed_and_watched(site):
    assert rows(site, "SELECT path, module FROM files WHERE language = 'template' ORDER BY 1") == [
        ("templates/shop/row.html", "shop/row.html"),
        ("templates/shop/shelf.html", "shop/shelf.html"),
    ]
    assert is_relevant("templates/shop/row.html") and not is_relevant("docs/index.html")


def test_a_key_of_a_dict_is_no_unresolved_call(tmp_path):
    index = indexed(
        tmp_path,
        SITE
        | {
            "shop.py": SITE["shop.py"].replace("Lamp()}", "{1: Lamp()}}"),
            "templates/shop/row.html": "{{ lamp.size }}",
        },
    )
    assert rows(index, "SELECT name FROM call_sites WHERE unresolved IS NOT NULL") == []


def test_a_site_has_its_place(site):
    sql = "SELECT line, col, end_col FROM call_sites WHERE name = 'caption'"
    assert rows(site, sql) == [(2, 13, 20)]


@pytest.mark.parametrize("symbol", ["Lamp.caption", "templates/shop/row.html", "row.html"])
def test_impact_goes_on_to_the_view_and_its_tests(site, symbol):
    assert site.impact(symbol).affected_tests == TEST


def test_impact_names_a_template_by_its_path(site):
    assert site.impact("Lamp.caption").indirect_callers[0].through == "templates/shop/row.html"


def test_impact_of_an_edited_template(site, tmp_path):
    commit(tmp_path)
    replace(tmp_path, "templates/shop/row.html", "<p>", "<div>")
    assert site.diff_impact().affected_tests == TEST


def test_a_removed_method_breaks_the_template(site, tmp_path):
    commit(tmp_path)
    replace(tmp_path, "shop.py", "def caption", "def title")
    assert [one.path for one in site.diff_impact().broken_calls] == ["templates/shop/row.html"]


def test_impact_says_when_no_renderer_is_seen(site, tmp_path):
    commit(tmp_path)
    assert site.impact("Lamp.caption").complete
    (tmp_path / "templates/shop/shelf.html").unlink()
    assert "row.html may be loaded by a computed name" in site.impact("Lamp.caption").notices[0]
    assert "shelf.html is deleted" in site.diff_impact().notices[0]


def test_a_template_that_includes_itself_is_not_its_own_renderer(tmp_path):
    tree = {"templates/tree.html": '{{ lamp.spare }}{% include "tree.html" %}'}
    [notice] = indexed(tmp_path, SITE | tree).impact("Lamp.spare").notices
    assert "tree.html may be loaded by a computed name" in notice


def test_a_template_is_no_entry_point_and_shadows_no_name(site):
    unused = site.entry_points(category="unused").entry_points
    assert {one.symbol.qualified_name for one in unused} == {"Lamp.spare", "html"}
    assert site.callers("html").notices == ()
    with pytest.raises(UnknownSymbolError):
        site.callers("row")


def test_without_an_engine_templates_have_no_sites(tmp_path):
    plain = SITE["shop.py"].replace("django.shortcuts", "homemade")
    index = indexed(tmp_path, SITE | {"shop.py": plain})
    assert (
        rows(index, "SELECT 1 FROM call_sites WHERE name = 'caption' OR name LIKE '%.html'") == []
    )


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf<p>\r\n{{ a.b }}\r\n",
        b"{{#if a.c}}{{ a.b }}{{/if}}",
        b"caf\xe9\r{{ a.b }}",
        b"{{ it's {% if\n{{ a.b }} {% endfor %}{% raw %}",
        b"@media print{#top{}}\n{{ a.b }}{# note #}",
    ],
)
def test_odd_text_hides_no_tag(data):
    facts, _, problem, *_ = extract(data, "template")
    assert [one.name for one in facts.operations if one.action == "read"] == ["b"]
    assert problem is None


@pytest.mark.parametrize(
    "piece",
    [
        "{{",
        "{#",
        "{#\n",
        "(",
        "[a",
        "a.",
        "a|f:",
        '\\"',
        "not ",
        "%}{% raw ",
        "%}{% for a in b ",
        "{",
    ],
)
def test_repetition_takes_linear_time(piece):
    started = time.process_time()
    assert extract(('{% x "' + piece * 5_000 + " %}#}").encode(), "template").problem is None
    assert time.process_time() - started < 2
