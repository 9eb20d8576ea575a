"""The text of `overview` and `hierarchy`, a folder's diagram, and lists for an editor."""

import json

import pytest

from tests.query.support import indexed
from tests.query.test_overview import TOWN


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("town"), TOWN).root


def test_an_overview_names_the_lines_that_close_each_kind_of_cycle(run, town):
    lines = run("overview", "town", "-C", town).stdout.splitlines()
    start = lines.index("Used by tests (1), manage.py (1)")
    assert lines[start + 1 : start + 8] == [
        "Import cycle: core/, web/",
        "  closed by  src/town/core/model.py:4  -> src/town/web/views.py",
        "Cycle only through lazy imports: core/, mail.py, web/",
        "  closed by  src/town/core/model.py:14  -> src/town/mail.py",
        "Cycle only through imports for typing: admin.py, core/, mail.py, web/",
        "  closed by  src/town/core/model.py:7  -> src/town/admin.py",
        "Import cycles inside core/ (1).",
    ]


def test_a_short_overview_says_what_it_leaves_out(run, town):
    text = run("overview", "town", "--limit", 2, "-C", town).stdout
    assert "and 3 more: admin.py, mail.py, __init__.py" in text
    assert "And 2 more cycles." in text
    assert "--limit 0" in text
    whole = run("overview", "--limit", 0, "-C", town).stdout
    assert "route   GET /pages  src/town/web/views.py:13" in whole
    assert len(json.loads(run("overview", "--limit", 2, "--json", "-C", town).stdout)["parts"]) == 2


def test_a_diagram_marks_what_closes_a_cycle(run, town):
    mermaid = run("graph", "town", "-C", town).stdout
    assert 'n0 -->|"1 import, closes a cycle"| n1' in mermaid
    assert "linkStyle 5,6 stroke-dasharray:8 4,stroke:red" in mermaid
    dot = run("graph", "town", "--format", "dot", "-C", town).stdout
    assert '[label="1 lazy, closes a cycle", style=dashed, color="red"];' in dot


@pytest.mark.parametrize(
    ("command", "first"),
    [
        ("callees Store.save", "service.py:8:20: Store.save calls subprocess.run (outside)"),
        ("references Cart.items", "cart.py:18:14: write of Cart.items in Cart.__init__ (certain)"),
        ("path main launch", "../main.py:5:10: main calls run (certain)"),
        ("search whole cents", "cart.py:4:1: function round_price"),
        ("hierarchy GiftCart", "cart.py:14:1: Cart is a base of GiftCart"),
        ("hierarchy Job.start", "jobs.py:10:1: Backup.start overrides Job.start"),
        ("impact round_price", "cart.py:25:1: Cart.total uses round_price (certain)"),
        ("entry-points --category script", "../main.py:4:1: main (script: called only from a"),
    ],
)
def test_quickfix_gives_places_from_the_current_folder(run, shop, monkeypatch, command, first):
    monkeypatch.chdir(shop.root / "shop")
    assert run(*command.split(), "--quickfix").stdout.startswith(first)


def test_quickfix_gives_cycles_and_triggers(run, town, monkeypatch):
    monkeypatch.chdir(town)
    assert run("overview", "core", "--quickfix").stdout == (
        "src/town/core/model.py:3:1: "
        "the import of src/town/core/fields.py closes a cycle (on_import)\n"
    )
    lines = run("impact", "store", "--quickfix").stdout.splitlines()
    assert "src/town/web/views.py:13:1: route GET /pages (certain)" in lines


def test_quickfix_keeps_all_else_out_of_the_list(run):
    result = run("callers", "Cart.total", "--quickfix", "--limit", 1)
    assert len(result.stdout.splitlines()) == 1
    assert result.stderr == "Next page: --offset 1.\nNot shown: 1 less sure result.\n"
    for command in "callers gift --json", "impact gift --pytest", "entry-points --format sarif":
        assert "either" in run(*command.split(), "--quickfix", exit_code=2).stderr
