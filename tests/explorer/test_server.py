"""What the page's server allows, and what it answers."""

import asyncio
import json
import re
import socket

import psutil
import pytest
from click.testing import CliRunner

from indexer import Index
from indexer.api.browsing import PageIndex
from indexer.cli import cli
from indexer.explorer.highlighting import highlighted
from indexer.explorer.jobs import Job, run_apart
from tests.explorer.serving import Server
from tests.query.support import write


def linked(source):
    """The text of each link, with the names of its candidates."""
    return [
        (text, [call["callee"] for call in source["sites"][site]])
        for line in source["lines"]
        for _, text, site in line["tokens"]
        if site is not None
    ]


def test_it_listens_on_loopback_alone_and_prints_its_url_first(server):
    port = int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)/[\w-]{22}/", server.first_line)[1])
    connections = psutil.Process(server.process.pid).net_connections()
    assert [one.laddr for one in connections if one.status == "LISTEN"] == [("127.0.0.1", port)]


@pytest.mark.parametrize("path", ["/", "/api/pulse", "/js/main.js", "/guess/api/pulse", "/%C3%A9/"])
def test_nothing_is_served_without_the_token(server, path):
    status, _, body = server.request(path)
    message = json.loads(body)["error"] if "/api/" in path else body
    assert (status, message.startswith("This URL lacks the token.")) == (403, True)


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:1", 200), ("example.org", 400), ("127.0.0.1.example.org", 400)]
)
def test_a_foreign_host_is_refused(server, host, status):
    assert server.request("api/pulse", Host=host)[0] == status


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_it_is_read_only(server, method):
    assert {server.request(path, method)[0] for path in ("api/search", "index.html")} == {405}


def test_the_page_is_confined(server):
    _, headers, _ = server.request("")
    policy = headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    assert headers["Referrer-Policy"] == "no-referrer"


def test_only_indexed_files_are_served(server):
    outside = write(server.root.parent, {"outside.py": "PRIVATE = 1"}) / "outside.py"
    for path in "secret.txt", "../outside.py", str(outside), ".indexer/index.db", ".git/config":
        for address in {"path": path}, {"path": path, "name": "<module>"}, {"q": f"{path}:1"}:
            assert "source" not in server.ask("symbol", 404, **address)
    for path in "../app.py", "%2e%2e/app.py", "%00", "shop/cart.py":
        assert server.request(path)[0] == 404


@pytest.mark.parametrize(
    ("question", "parameters", "status", "message"),
    [
        ("symbol", {}, 400, "The symbol is empty"),
        ("symbol", {"q": "total", "line": "x"}, 400, "The line must be a whole number"),
        ("symbol", {"q": "total", "confidence": "sure"}, 400, "must be one of"),
        ("symbol", {"q": "run"}, 409, "matches 2 definitions"),
        ("symbol", {"path": "shop/cart.py", "name": "Cart.totl"}, 404, "Did you mean"),
        ("calls", {"q": "total", "side": "up"}, 400, "The side must be"),
        ("symbol", {"q": "total", "limit": "0"}, 400, "at least 1"),
        ("overview", {"path": "nowhere"}, 404, "no folder, package or file nowhere"),
    ],
)
def test_a_bad_question_gets_its_cause(server, question, parameters, status, message):
    assert message in server.ask(question, status, **parameters)["error"]


def test_a_call_is_linked_after_text_of_several_bytes(server):
    source = server.ask("symbol", q="label")["source"]
    assert linked(source) == [("convert", ["convert"])]
    assert source["lines"][1]["tokens"][:2] == [["", "    ", None], ["keyword", "return", None]]
    text = "".join(text for _, text, _ in source["lines"][1]["tokens"])
    assert text == '    return "été 😀", convert()'


def test_a_file_links_the_calls_in_its_functions_and_a_long_one_comes_in_part(server):
    source = server.ask("symbol", path="main.py", lines=5)["source"]
    assert ("run", ["run"]) in linked(source)
    assert (len(source["lines"]), source["total"]) == (5, 10)
    marked = server.ask("symbol", path="main.py", name="<module>", line=10, lines=5)
    assert (marked["line"], len(marked["source"]["lines"])) == (10, 10)


def test_an_address_keeps_to_its_namesake_through_saves(server, edit):
    def shown():
        lines = server.ask("symbol", **address)["source"]["lines"]
        return "".join(text for _, text, _ in lines[1]["tokens"]).strip()

    path = "odd/readings.py"
    address = server.ask("symbol", path=path, name="Gauge.level", line=15)["address"]
    assert "line" not in address
    edit(path, "class Gauge:", "\n" * 20 + "class Gauge:")
    assert shown() == "def level(self, value):"
    edit(path, "(self, value)", "(self, other)")
    assert shown() == "def level(self, other):"
    edit(path, "(self, other)", "(self, value)")
    edit(path, "class Gauge:\n", "class Gauge:\n    def level(self, a, b): ...\n")
    assert shown() == "def level(self, value):"


def test_a_typed_place_or_name_gives_one_overload(server):
    for typed, caller, line in (
        ("scale.cc:4", "units::part", 4),
        ("scale.h:1", "units::part", None),
        ("units::scale", "units::whole", None),
    ):
        view = server.ask("symbol", q=typed)
        assert ([one["caller"] for one in view["callers"]["calls"]], view["line"]) == (
            [caller],
            line,
        )


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("cart t", "Cart.total"),
        ("Motor::Run", "units::Motor::Run"),
        ("motor run", "units::Motor::Run"),
        ("dial", "units::Dial"),
        ("~Dial", "units::Dial::~Dial"),
    ],
)
def test_a_search_puts_first_the_names_that_are_or_start_as_typed(server, words, first):
    assert server.ask("search", words=words)["matches"][0]["symbol"]["qualified_name"] == first


def test_other_forms_of_source_keep_their_text_and_their_lines(tmp_path):
    cells = [{"cell_type": "code", "source": ["from app import f\n", "f()"]}] * 2
    notebook = json.dumps({"cells": cells, "nbformat": 4, "metadata": {}}, indent=1)
    app = f"import flask\ndef f(): ...\nf('{'x' * 3000}'); f()"
    files = {"app.py": app, "study.ipynb": notebook, "templates/a.html": "{% if a %}<b>{% endif %}"}
    index = PageIndex(write(tmp_path, files))
    sources = {}
    for path in files:
        listing = index.listing(path, 100)
        sources[path] = json.loads(json.dumps(highlighted(listing), default=vars))
        texts = ["".join(one[1] for one in line["tokens"]) for line in sources[path]["lines"]]
        assert texts == [line.text for line in listing.lines]
    assert linked(sources["app.py"]) == linked(sources["study.ipynb"]) == [("f", ["f"])] * 2
    assert ["keyword", "if", None] in sources["templates/a.html"]["lines"][0]["tokens"]


def test_a_child_that_fails_says_why(server):
    reply = asyncio.run(run_apart(Job(str(server.root), None, False, "no question", ())))
    assert (reply.status, "KeyError: 'no question'" in reply.body) == (500, True)


def test_it_opens_on_a_symbol_and_stays_current_when_its_daemon_is_stopped(tmp_path, monkeypatch):
    root = write(tmp_path / "workspace", {"a.py": "def first(): ..."})
    browser = write(tmp_path, {"browser": '#!/bin/sh\necho "opened $1"'}) / "browser"
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    server = Server(root, "a::b c")
    try:
        assert server.first_line.endswith("/#/symbol?q=a%3A%3Ab+c")
        assert server.process.stdout.readline() == f"opened {server.first_line}\n"
        server.wait_until(lambda pulse: pulse["is_watched"])
        assert Index(root).status().daemon.started_by == "explore"
        assert CliRunner().invoke(cli, ["stop", str(root)]).exit_code == 0
        write(root, {"a.py": "def second(): ..."})
        assert server.ask("search", words="second")["total"] == 1
        assert not server.ask("pulse")["is_watched"]
    finally:
        assert server.stop()[0] == 0
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(cli, ["explore", "-C", str(root), "--port", port])
    assert (result.exit_code, f"Cannot listen on port {port}" in result.stderr) == (1, True)
