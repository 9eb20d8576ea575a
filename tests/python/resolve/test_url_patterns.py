import pytest

from indexer.languages.python.resolve.frameworks.url_patterns import (
    is_telling,
    match,
    of_route,
    of_url,
)


@pytest.mark.parametrize(
    ("route", "fitting", "others"),
    [
        ("/", ["/", "http://host", "/?a=/b"], ["/a"]),
        ("/a/b/", ["/a/b", "https://host:1/a/b/#c", "…/a/b", "…b/", "/a/…"], ["/a", "/a/b/c"]),
        ("/a/<int:pk>", ["/a/1", "/a/…", "/…/1"], ["/a", "/a/1/2", "/b/1"]),
        ("/{name}.csv", ["/a.csv", "/….csv", "/a…"], ["/a.json", "/….json"]),
        ("/f/<path:rest>/edit", ["/f/a/edit", "/f/a/b/edit"], ["/f/a/b"]),
        ("/f/{rest:path}", ["/f/a/b"], ["/g/a"]),
        (r"/y/(?P<year>\d{4})/(?P<slug>[^/]+)\.html", ["/y/2000/a.html"], ["/y/2000/a.txt"]),
        (r"/a/(?:page-(\d+)/)?", ["/a/", "/a/page-2/"], ["/b/"]),
        ("/…boats/new", ["/boats/new", "/x/y/boats/new"], ["/tides/new"]),
        ("/go/<path:to>", ["/go/http://host/a"], ["/a"]),
    ],
)
def test_which_urls_fit_a_route(route, fitting, others):
    assert [url for url in fitting + others if match(of_route(route), of_url(url))] == fitting


def test_a_url_that_is_wholly_unknown_tells_nothing():
    assert [url for url in ("…", "…/…", "…/a", "/", "/…") if not is_telling(of_url(url))] == [
        "…",
        "…/…",
    ]


def test_deep_groups_and_many_wildcards_end_at_once():
    assert match(of_route("(" * 5000 + ")" * 5000), of_url("/a/b"))
    assert not match(of_route("/<path:a>/x" * 40 + "/y"), of_url("/x" * 100))
