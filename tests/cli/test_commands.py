import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest

from indexer import Index
from indexer.query.plain import plain
from tests.query.support import SHOP, commit, hub, indexed, replace, write


def squeezed(result):
    return re.sub(r" +", " ", result.stdout)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("callers Cart.total", "checkout shop/service.py:20 certain"),
        ("callers Cart.total --no-tests", "1 call in or of tests (without --no-tests)"),
        ("callers Cart.total --limit 1", "3 calls. Next page: --offset 1."),
        ("callers Cart.total --unresolved", "mystery shop/service.py:28"),
        ("callers Job.start", "interface_implementation, via Job.start"),
        ("callers mystery", "No calls.\nNo unresolved or possible call bears that name either."),
        ("callers by_length", "No calls.\nNot shown: 1 reference (--references)."),
        ("callers subprocess.run", "Store.save shop/service.py:8 outside"),
        (
            "callees Service.add --depth 2",
            "Store.save shop/service.py:16 certain -> shop/service.py:7",
        ),
        ("callees mystery --unresolved", "total shop/service.py:28 unresolved unknown_receiver"),
        ("path checkout Store.save", "shop/service.py:16 Service.add -> Store.save certain"),
        ("path gift launch", "No chain of calls leads from gift to launch."),
        ("definition shop/service.py:16", "# shop/service.py:7-8 Store.save (certain)\n def save("),
        ("definition shop/service.py:16 --explain", "kind member_method"),
        ("definition shop/service.py:8", "Defined outside the workspace: subprocess.run."),
        ("definition shop/service.py:28", "Cart.total (guess)"),
        ("definition shop/service.py:2", "No definition found."),
        ("definition shop/service.py:20 --limit 1", "3 definitions. Next page: --offset 1."),
        ("definition --call 'x.roundPrice()' --explain", "Search terms: round price x"),
        (
            "definition --call 'cart.total()' --in checkout --depth 1",
            "(callee at depth 1, certain)",
        ),
        ("show Cart.is_empty", "# shop/cart.py:27 Cart.is_empty\n @property\n"),
        ("show Cart --limit 2", "20 lines. Next page: --offset 2."),
        ("show GiftCart --members", "Cart.total shop/cart.py:23 def total(self)"),
        ("show Cart --kind property", "1 member."),
        ("search whole cents", "round_price shop/cart.py:4 function"),
        ("impact round_price", "Affected tests (1)\n tests/test_cart.py::test_total\nLower bound"),
        ("impact round_price --limit 1", "Indirect callers (1 of 7)"),
        ("entry-points", "main main.py:4 reaches 14 script"),
        ("entry-points --unused", "mystery shop/service.py:27"),
        ("stats", "Candidates by reason"),
        ("sql 'SELECT 1 AS one, NULL AS two'", "one two\n1 NULL\n1 row."),
        ("status", "State current"),
        ("update", "Up to date: 6 files."),
    ],
)
def test_text_answers(run, command, expected):
    assert expected in squeezed(run(*shlex.split(command)))


@pytest.mark.parametrize(
    ("command", "question"),
    [
        ("callers total --depth 2 --no-tests", lambda i: i.callers("total", depth=2, tests=False)),
        ("callees checkout --offset 1", lambda i: i.callees("checkout", offset=1)),
        ("path checkout Store.save", lambda i: i.path("checkout", "Store.save")),
        ("graph launch", lambda i: i.graph("launch")),
        ("definition shop/service.py:16", lambda i: i.definition("shop/service.py:16")),
        ("show Cart", lambda i: i.show("Cart")),
        ("search cart", lambda i: i.search("cart")),
        ("impact Cart --limit 0", lambda i: i.impact("Cart", limit=None)),
        ("entry-points", Index.entry_points),
        ("stats", Index.stats),
        ("status", Index.status),
        ("sql \"SELECT x'00ff', 1e999\"", lambda i: i.sql("SELECT x'00ff', 1e999")),
    ],
)
def test_json_is_the_apis_answer(run, shop, command, question):
    assert json.loads(run(*shlex.split(command), "--json").stdout) == plain(question(shop))


def test_two_functions_named_run_stay_apart(run):
    assert "shop/jobs.py:run" in run("callers", "run", exit_code=4).stderr
    refusal = json.loads(run("callers", "run", "--json", exit_code=4).stdout)
    places = [
        re.findall(r"main\.py:\d+", run("callers", name).stdout) for name in refusal["choices"]
    ]
    assert places == [["main.py:5"], ["main.py:6"]]


@pytest.mark.parametrize(
    ("command", "exit_code", "message"),
    [
        ("callers totl", 3, "Did you mean"),
        ("callers total --limit -1", 2, "--limit"),
        ("definition", 2, "PATH:LINE"),
        ("impact", 2, "either SYMBOL or --diff"),
        ("impact total --diff", 2, "either SYMBOL or --diff"),
        ("entry-points --unused --category test", 2, "either --unused or"),
        ("sql 'DELETE FROM files'", 2, "only reads"),
        ("sql 'SELECT 1' --csv --json", 2, "either --csv or"),
        ("callers total --db nowhere.db", 1, "indexer rebuild"),
        ("callers total --db main.py", 1, "not an index"),
        ("watch --db main.py", 1, "not an index"),
        ("calers total", 2, "Did you mean 'callers'?"),
        ("zzz", 2, "No such command"),
    ],
)
def test_each_failure_has_its_exit_code_and_a_message(run, command, exit_code, message):
    result = run(*shlex.split(command), exit_code=exit_code)
    assert message in result.stderr
    assert result.stdout == ""
    assert not Path("main.py.writer").exists()


@pytest.mark.parametrize(
    ("error", "exit_code", "message"),
    [
        (ZeroDivisionError("oh"), 1, "INDEXER_DEBUG=1"),
        (PermissionError(13, "Permission denied"), 1, "Permission denied"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_surprise_is_a_message(run, monkeypatch, error, exit_code, message):
    def fail(*_arguments, **_options):
        raise error

    monkeypatch.setattr(Index, "stats", fail)
    assert message in run("stats", exit_code=exit_code).stderr
    if exit_code == 1:
        with pytest.raises(type(error)):
            run("stats", env={"INDEXER_DEBUG": "1"})


def test_rebuild_update_and_status(run, tmp_path, monkeypatch):
    write(
        tmp_path, {"a.py": "def f(): ...", "binary.py": "\0", "broken.py": "def g(): ...\nx = f("}
    )
    assert re.search(
        r"Indexed 3 files.*\n2 files not read in full", run("rebuild", tmp_path).stdout
    )
    write(tmp_path, {"b.py": "", "c.py": ""})
    monkeypatch.chdir(tmp_path)
    status = squeezed(run("status", "--limit", "1"))
    assert "2 files pending" in status
    assert "Pending:\n b.py\n and 1 more." in status
    assert re.search(r"binary\.py skipped Python refuses it: it holds NUL", squeezed(run("status")))
    assert "2 added, 0 changed, 0 removed" in run("update").stdout
    assert json.loads(run("update", "--json").stdout)["added"] == []
    assert json.loads(run("rebuild", "--json").stdout)["files"] == 5


def test_wide_characters_keep_the_columns_aligned(run, tmp_path):
    indexed(tmp_path, {"a.py": "def f(): ...\ndef 合計(): f()\ndef sums(): f()"})
    lines = run("callers", "f", "-C", tmp_path).stdout.splitlines()
    assert lines[1:3] == ["  合計  a.py:2  certain", "  sums  a.py:3  certain"]


def test_no_update_skips_catching_up(run, tmp_path):
    indexed(tmp_path, {"a.py": "def f(): ..."})
    write(tmp_path, {"b.py": "from a import f\nf()"})
    assert "No calls" in run("callers", "f", "-C", tmp_path, "--no-update").stdout
    assert "b.py:2" in run("callers", "f", "-C", tmp_path).stdout


def test_diff_impact_and_node_ids_for_pytest(run, tmp_path, monkeypatch):
    commit(indexed(tmp_path, SHOP).root)
    monkeypatch.chdir(tmp_path)
    assert "No indexed definition has changed." in run("impact", "--diff").stdout
    replace(tmp_path, "shop/cart.py", "def total", "def amount")
    assert "checkout shop/service.py:20 calls total" in squeezed(run("impact", "--diff", "HEAD"))
    assert "tests/test_cart.py::test_total\n" in run("impact", "--diff").stdout
    monkeypatch.chdir(tmp_path / "tests")
    assert run("impact", "Cart.currency", "--pytest").stdout == "test_cart.py::test_currency\n"
    assert "not a commit" in run("impact", "--diff=nowhere", exit_code=2).stderr
    run("impact", "--diff=--output=x", exit_code=2)
    assert not Path("x").exists() and not (tmp_path / "x").exists()


def test_five_thousand_callers_make_a_short_answer(run, tmp_path):
    indexed(tmp_path, hub(5000))
    text = run("callers", "hub.hub", "-C", tmp_path).stdout
    assert "5,000 calls. Next page: --offset 25." in text
    reply = run("callers", "hub.hub", "-C", tmp_path, "--json").stdout
    assert (json.loads(reply)["total"], json.loads(reply)["next_offset"]) == (5000, 25)
    assert max(len(text), len(reply)) < 15_000


def test_csv_is_complete_and_holds_no_formula(run):
    query = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 150)
        SELECT -i, '=1+1', 'a,"b"' || char(10) || 'c', NULL, x'0a' FROM n"""
    rows = list(csv.reader(io.StringIO(run("sql", "-", "--csv", input=query).stdout)))
    assert (len(rows), rows[1]) == (151, ["-1", "'=1+1", 'a,"b"\nc', "", "0a"])
    assert "150 rows. Next page: --offset 100." in run("sql", query).stdout


def test_diagrams_show_confidence(run):
    mermaid = run("graph", "launch").stdout
    assert 'n0["launch<br/>shop/jobs.py:19"]' in mermaid
    assert re.search(r'n\d -->\|"certain"\| n0\n', mermaid)
    assert re.search(r'n0 -\.->\|"probable"\| n\d\n', mermaid)
    assert '[label="probable", style=dashed]' in run("graph", "launch", "--format", "dot").stdout
    assert json.loads(run("graph", "launch", "--format", "json").stdout)["total"] == 4
    assert "nearest 2 of 4" in run("graph", "launch", "--limit", "2").stderr


def test_names_and_source_stay_text(run, tmp_path, monkeypatch):
    name = 'x"]; <b>&\x1b[2J\n.py'
    source = 'def __odd__():\n    "\x1b[31m \u202e"\n__odd__()\n'
    monkeypatch.chdir(indexed(tmp_path, {name: source}).root)
    for command in "callers", "show", "search", "impact", "graph":
        output = run(command, "__odd__", color=True).stdout
        assert "\\x1b" in output.replace("#92;", "\\")
        assert not re.search("\x1b\\[2J|\x1b\\[31m |\u202e|\n\\.py", output)
    labels = re.findall(r'n\d\["(.*)<br/>(.*)"\]', run("graph", "__odd__").stdout)
    assert len(labels) == 2
    assert not re.search(r'["<>&_\]]', "".join(map("".join, labels)))
    assert r"x\"]; <b>&amp;\\x1b[2J\\n.py" in run("graph", "__odd__", "--format", "dot").stdout


def test_only_a_complete_answer_says_that_nothing_else_calls(run, tmp_path):
    source = (
        "import threading\nclass Job(threading.Thread):\n    def run(s): ...\n    def own(s): ..."
    )
    (tmp_path / "a.py").write_text(source)
    for symbol, is_complete in ("own", True), ("run", False):
        question = "callers", symbol, "-C", tmp_path
        assert ("bears that name either" in run(*question).stdout) == is_complete
        assert json.loads(run(*question, "--json").stdout)["complete"] == is_complete


def test_references_are_not_totalled_as_calls(run):
    assert "\n1 reference.\n" in run("callers", "by_length", "--references").stdout
    assert (
        "in 1 call and 1 reference" in run("path", "main.main", "by_length", "--references").stdout
    )
    assert (
        "calls and references. Next" in run("callers", "Cart", "--references", "--limit", 1).stdout
    )


def test_impact_without_tests_does_not_count_them(run):
    assert "Affected tests" not in run("impact", "Cart.total", "--no-tests").stdout
