"""What a change to a web application reaches, and routers that hang in very many places."""

import pytest

from tests.query.support import indexed

SITE = {
    "settings.py": """
        ROOT_URLCONF = "urls"
        MIDDLEWARE = ["pages.Timer"]
    """,
    "pages.py": """
        from django.views.generic import TemplateView
        class Timer:
            def __call__(self, request): ...
        class Board(TemplateView):
            def get_context_data(self): ...
            def post(self, request): ...
    """,
    "urls.py": """
        from django.urls import path
        from pages import Board
        urlpatterns = [path("board/", Board.as_view()), path("other/", lambda request: 1)]
    """,
    "test_pages.py": """
        def visit(client, url): client.get(url)
        def test_get(client): visit(client, "/board/")
        def test_other(client): visit(client, "/other/")
        def test_post(admin_client): admin_client.post("/board/")
        def test_any(client): visit(client, input())
    """,
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("site"), SITE)


@pytest.mark.parametrize(
    ("symbol", "triggers", "tests"),
    [
        ("Board.post", ["POST /board/"], "any post"),
        ("Board.get_context_data", ["GET /board/", "POST /board/"], "any get post"),
        ("Timer.__call__", ["middleware"], "any get other post"),
    ],
)
def test_a_change_reaches_the_requests_that_may_run_it(index, symbol, triggers, tests):
    answer = index.impact(symbol)
    assert sorted(one.name for one in answer.triggers) == triggers
    assert sorted(answer.affected_tests) == [
        f"test_pages.py::test_{name}" for name in tests.split()
    ]


def _doubling_lists():
    start = "from django.urls import include, path\nurlpatterns = [path('end', view)]\n"
    twice = "urlpatterns = [path('a/', include(urlpatterns)), path('b/', include(urlpatterns))]\n"
    return start + twice * 300


def _routers(count, parents):
    lines = ["from fastapi import APIRouter", *(f"r{n} = APIRouter()" for n in range(count))]
    lines += [f"r{p}.include_router(r{n}, prefix='/a')" for n in range(count) for p in parents(n)]
    return "\n".join([*lines, "r0.add_api_route('/end', view)"])


@pytest.mark.parametrize(
    "source",
    [
        _doubling_lists(),
        _routers(200, lambda n: [(n + 1) % 200]),
        _routers(15, lambda _: range(15)),
    ],
    ids=["doubling", "a long cycle", "each in every other"],
)
def test_a_route_in_too_many_places_is_kept_with_its_prefix_unknown(tmp_path, source):
    index = indexed(tmp_path, {"urls.py": f"def view(request): ...\n{source}\n"})
    names = [one.name for one in index.impact("view").triggers]
    assert names
    assert all(name.endswith("/end (prefix unknown)") for name in names)


def test_a_route_is_listed_once_though_an_unused_conf_holds_it_too(tmp_path):
    conf = "from django.urls import include, path\nurlpatterns = [{}]\n"
    shop = "path('shop/', include('shop'))"
    files = {
        "settings.py": "ROOT_URLCONF = 'urls'\n",
        "shop.py": "def cart(request): ...\n" + conf.format("path('cart/', cart)"),
        "urls.py": conf.format(shop),
        "spare.py": conf.format(f"{shop}, path('old/', include('shop'))"),
    }
    index = indexed(tmp_path, files)
    expected = ["ANY /old/cart/ (prefix unknown)", "ANY /shop/cart/"]
    assert [one.name for one in index.impact("cart").triggers] == expected
    assert [one.name for one in index.overview().ways_in] == expected


def test_an_override_in_a_test_is_no_way_into_the_product(tmp_path):
    files = {
        "sites.py": """
            from django.urls import path
            class Site:
                def index(self, request): ...
                def get_urls(self): return [path("", self.index)]
        """,
        "test_site.py": """
            from sites import Site
            class Fake(Site):
                def index(self, request): ...
        """,
    }
    index = indexed(tmp_path, files)
    assert [one.symbol.qualified_name for one in index.overview().ways_in] == ["Site.index"]
    assert index.impact("Fake.index").triggers
