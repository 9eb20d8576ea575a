"""The server, through the SDK's own client. It is a real process wherever that matters."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters, stdio_client

from indexer import Index
from indexer.daemon import daemon_status, writer_lock
from indexer.mcp_server import replies
from indexer.mcp_server.session import open_server
from indexer.mcp_server.wording import Wording
from indexer.query.plain import plain
from tests.query.support import SHOP, commit, hub, indexed, replace, write

REPOSITORY = Path(__file__).parents[2]
SERVER = ["-m", "indexer", "mcp"]
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "t", "version": "1"},
}


def connect(root, *arguments, **options) -> Client:
    server = StdioServerParameters(
        command=sys.executable, args=[*SERVER, str(root), *arguments], env=dict(os.environ)
    )
    return Client(server, **options)


@asynccontextmanager
async def connect_within(root):
    """To a server in this process, which has imported the SDK already. That takes a second."""
    with open_server(root, None, False) as server:
        async with Client(server, mode="legacy") as client:
            yield client


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def callers(client, symbol):
    found = await answer(client, "find_connections", symbol=symbol)
    return [f"{call['path']}:{call['line']}" for call in found["direct_callers"]]


def test_every_tool_gives_the_apis_answer(tmp_path):
    commit(write(tmp_path, SHOP))
    replace(tmp_path, "shop/cart.py", '"EUR"', '"USD"')
    index = Index(tmp_path)
    questions = [
        ("find_connections", index.connections, {"symbol": "Cart.total", "tests": False}),
        ("list_calls", index.callers, {"symbol": "Cart.total", "unresolved": True}),
        (
            "find_definition",
            index.definition,
            {"call": "self.store.save(row)", "caller": "Service.add"},
        ),
        ("show_symbol", index.show, {"symbol": "Cart"}),
        ("show_symbol", index.members, {"symbol": "Cart", "kind": "property"}),
        ("search_symbols", index.search, {"words": "gift cart"}),
        ("find_references", index.references, {"symbol": "Service.store"}),
        ("find_path", index.path, {"start": "checkout", "end": "Store.save"}),
        ("find_impact", index.impact, {"symbol": "round_price"}),
        ("find_impact", index.diff_impact, {}),
        ("find_entry_points", index.entry_points, {"category": "unused"}),
        ("show_overview", index.overview, {"path": "shop", "limit": 3}),
        ("show_hierarchy", index.hierarchy, {"symbol": "Job.start"}),
        ("run_sql", index.sql, {"query": "SELECT count(*) FROM call_edges"}),
    ]

    async def session():
        async with connect(tmp_path) as client:
            tools = (await client.list_tools()).tools
            manual = (REPOSITORY / "docs" / "mcp.md").read_text(encoding="utf-8")
            documented = set(re.findall(r"^\| `(\w+)\(", manual, re.M))
            asked = {"show_status", *(name for name, _, _ in questions)}
            assert {tool.name for tool in tools} == documented == asked
            assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
            known = {tool.name: tool.input_schema["properties"] for tool in tools}
            for tool, question, arguments in questions:
                expected = plain(question(**arguments))
                expected["notices"] = list(map(Wording(known, tool, []), expected["notices"]))
                assert await answer(client, tool, **arguments) == expected
            # What the server's daemon is busy with changes from moment to moment.
            state = await answer(client, "show_status")
            assert state | {"daemon": None} == plain(index.status()) | {"daemon": None}

            choices = await refusal(client, "find_connections", symbol="run")
            assert "shop/jobs.py:run" in choices
            assert await callers(client, "shop/jobs.py:run") == ["main.py:5"]
            assert await callers(client, "shop/service.py:run") == ["main.py:6"]

            assert "Did you mean" in await refusal(client, "show_symbol", symbol="totl")
            assert "only reads" in await refusal(client, "run_sql", query="DELETE FROM files")
            assert "not a commit" in await refusal(client, "find_impact", revision="--output=x")
            assert "either" in await refusal(client, "find_impact", symbol="gift", revision="HEAD")

    asyncio.run(session())


def test_two_clients_follow_saves_and_a_replaced_index_folder(tmp_path):
    root = write(tmp_path / "work", {"a.py": "def f(): ..."})
    write(tmp_path, {"private.py": "def secret(): ..."})
    (root / "link.py").symlink_to(tmp_path / "private.py")

    async def session():
        async with connect(root) as first, connect(root, "--compact", mode="legacy") as second:
            assert await callers(first, "f") == []
            assert "`each`" in second.instructions
            short = await answer(second, "list_calls", symbol="f")
            assert (short["symbol"], "next_offset" in short) == ("a.py:1-1:function:f", False)
            write(root, {"b.py": "from a import f\nf()"})
            assert await callers(second, "f") == await callers(first, "f") == ["b.py:2"]

            while (root / ".indexer").exists():  # The daemon may be writing into it.
                shutil.rmtree(root / ".indexer", ignore_errors=True)
            write(root, {"b.py": "from a import f\n\nf()"})
            Index(root).rebuild()
            assert await callers(first, "f") == ["b.py:3"]

            for symbol in "../private.py", str(tmp_path / "private.py"), "link.py", "secret":
                assert "def secret" not in await refusal(first, "show_symbol", symbol=symbol)

    asyncio.run(session())
    assert daemon_status(Index(root).database) is None


def test_five_thousand_callers_make_a_short_reply(tmp_path):
    indexed(tmp_path, hub(5000))

    async def session():
        async with connect_within(tmp_path) as client:
            for limit in 25, 5000:
                result = await client.call_tool(
                    "find_connections", {"symbol": "hub.hub", "limit": limit}
                )
                assert len(result.model_dump_json()) < 15_000
            page = json.loads(result.content[0].text)
            assert page["totals"]["direct_callers"] == 5000
            assert page["next_offset"] == len(page["direct_callers"])
            later = await answer(
                client, "find_connections", symbol="hub.hub", offset=page["next_offset"]
            )
            assert later["direct_callers"][0]["line"] == page["direct_callers"][-1]["line"] + 1

    asyncio.run(session())


def test_the_handshake_waits_for_no_index_and_closing_stdin_ends_the_server(tmp_path):
    index = Index(write(tmp_path, hub(5000)))
    messages = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "run_sql", "arguments": {"query": "SELECT 1"}},
        },
        {"id": 3, "method": "ping"},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # While the lock is held here, the first build cannot even start, as if it took for ever.
    with (
        writer_lock(index.database),
        subprocess.Popen([sys.executable, *SERVER], cwd=tmp_path, text=True, **pipes) as server,
    ):
        try:
            server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **m}) + "\n" for m in messages)
            server.stdin.flush()
            welcome, pong = (json.loads(server.stdout.readline()) for _ in range(2))
            rest, complaints = server.communicate(timeout=30)
        finally:
            server.kill()
    assert (welcome["result"]["serverInfo"]["name"], pong["id"]) == ("indexer", 3)
    assert (server.returncode, complaints) == (0, "")
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in rest.splitlines())


def test_advice_names_tools_and_arguments_that_work(tmp_path):
    write(tmp_path, {**SHOP, "draft.py": "def f(:"})

    async def session():
        async with connect_within(tmp_path) as client:
            text = (await client.call_tool("find_impact", {"symbol": "Cart.total"})).content[0].text
            assert text == json.dumps(json.loads(text), separators=(",", ":"))
            notices = " ".join(json.loads(text)["notices"])
            assert "--" not in notices and "`indexer" not in notices
            query = re.search(r'run_sql\(query="(.*?)"', notices)[1]
            assert (await answer(client, "run_sql", query=query))["rows"][0][0] == "draft.py"

            path = await answer(client, "find_path", start="jobs.run", end="by_length")
            assert "add `references=true`" in " ".join(path["notices"])
            outside = await refusal(client, "show_symbol", symbol="subprocess.run")
            assert '`list_calls(symbol="subprocess.run")`' in outside
            assert "raise `timeout`" in await refusal(client, "run_sql", query=ENDLESS, timeout=0.1)
            assert "at most" in await refusal(client, "run_sql", query=ENDLESS, timeout=60)
            assert "named --depth" in await refusal(client, "show_symbol", symbol="--depth")

    asyncio.run(session())


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


def running_statements():
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "sql_child" in " ".join(process.cmdline()):
                found.append(process)
    return found


async def mistakes_are_told(client):
    assert client.server_info.version == version("callgraph-indexer")
    for tool in (await client.list_tools()).tools:
        assert tool.input_schema["additionalProperties"] is False
        message = await refusal(client, tool.name, name="f")
        assert "no argument 'name'" in message
        assert ", ".join(tool.input_schema["properties"]) in message
    assert "list_calls" in await refusal(client, "callers", symbol="f")


async def a_cancelled_statement_stops(client):
    call = asyncio.create_task(answer(client, "run_sql", query=ENDLESS, timeout=45))
    await until(running_statements)
    call.cancel()
    await until(lambda: not running_statements())
    assert (await answer(client, "run_sql", query="SELECT 1"))["rows"] == [[1]]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_connects_before_the_index_exists_then_errs_and_cancels(tmp_path, mode):
    index = Index(write(tmp_path, SHOP))

    async def session(lock):
        async with connect(tmp_path, mode=mode) as client:
            await mistakes_are_told(client)
            lock.close()
            await a_cancelled_statement_stops(client)

    with ExitStack() as lock:
        lock.enter_context(writer_lock(index.database))
        asyncio.run(session(lock))


def test_stray_output_stays_off_the_wire(tmp_path):
    program = (
        "import os, indexer.cli; from indexer import Index; search = Index.search\n"
        "Index.search = lambda *a, **k: os.write(1, b'stray') and search(*a, **k)\n"
        "indexer.cli.main()"
    )
    root = indexed(tmp_path / "work", {"a.py": "def kite(): ..."}).root
    server = StdioServerParameters(command=sys.executable, args=["-c", program, "mcp", str(root)])

    async def session(log):
        async with asyncio.timeout(30), Client(stdio_client(server, log), mode="legacy") as client:
            assert "kite" in str(await answer(client, "search_symbols", words="kite"))

    with (tmp_path / "log").open("w") as log:
        asyncio.run(session(log))
    assert (tmp_path / "log").read_text() == "stray"


def test_a_question_that_outlasts_the_client_reports_the_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "PATIENCE_SECONDS", 0.05)
    reply = replies.Replies()
    index = Index(write(tmp_path, {"a.py": ""}), progress=reply.progress)
    with writer_lock(index.database):
        with pytest.raises(replies.ToolError, match="Ask again"):
            asyncio.run(reply.to(lambda _: index.stats()))
        reply.close()


def test_a_surprise_reaches_the_client():
    with pytest.raises(replies.ToolError, match="ZeroDivisionError"):
        asyncio.run(replies.Replies().to(lambda limit: limit / 0))


def test_an_old_index_is_served_and_left_alone(tmp_path):
    old = Path(shutil.copy(REPOSITORY / "tests/data/legacy/bare_call_graph.json", tmp_path))

    async def session():
        async with connect(tmp_path, "--db", str(old)) as client:
            found = await answer(client, "find_connections", symbol="ExceptionExtractor.extract")
            assert found["totals"]["direct_callers"] == 22

    asyncio.run(session())
    assert list(tmp_path.iterdir()) == [old]
