"""Every way in which a standard stream can fail, or be unable to hold a name."""

import json
import os
import subprocess
import sys

import pytest

from indexer.query.plain import json_pieces, plain
from tests.query.support import indexed

INDEXER = [sys.executable, "-m", "indexer"]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}}
HELLO["clientInfo"] = {"name": "test", "version": "1"}
REQUEST = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}) + "\n"
COMMANDS = [
    "--help",
    "--version",
    "callers --help",
    "callers f",
    "callers f --json",
    "sql VALUES(1) --csv",
    "update",
    "watch",
    "mcp",
]
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")


@pytest.fixture
def folder(tmp_path):
    indexed(tmp_path, {"a.py": "def f(): ...\ndef g(): f()"})
    return tmp_path


def redirected(folder, command, redirection="", **options):
    shell = ["sh", "-c", f'exec "$@" {redirection}', "sh", *INDEXER, *command.split()]
    options = {"stdout": subprocess.PIPE, "input": REQUEST} | options
    return subprocess.run(
        shell, cwd=folder, stderr=subprocess.PIPE, text=True, timeout=60, **options
    )


@needs_linux
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "No space"), (">&-", "closed")])
def test_output_that_cannot_be_written_fails_in_one_line(folder, command, redirection, cause):
    done = redirected(folder, command, redirection)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line[:6]) == (1, "Error:")
    assert cause in line or (command == "mcp" and "Bad file descriptor" in line)


@needs_linux
@pytest.mark.parametrize("command", COMMANDS)
def test_a_reader_that_has_left_is_no_error(folder, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as output:
        done = redirected(folder, command, stdout=output)
    assert (done.returncode, done.stderr) == (0, "")


@needs_linux
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- 2>&-"])
def test_the_other_streams_change_no_answer(folder, redirection):
    done = redirected(folder, "sql VALUES(7) --json", redirection)
    assert (done.returncode, json.loads(done.stdout)["rows"]) == (0, [[7]])
    assert redirected(folder, "callers nothing", redirection).returncode == 3
    assert redirected(folder, "callers --wrong", redirection).returncode == 2


@needs_linux
def test_an_error_keeps_its_exit_code_with_nowhere_to_go(folder):
    assert redirected(folder, "callers nothing --json", "<&- >&- 2>&-").returncode == 3


@needs_linux
@pytest.mark.parametrize("redirection", ["<&-", "0>/dev/null", "<bytes"])
def test_a_query_that_cannot_be_read_is_a_usage_error(folder, redirection):
    (folder / "bytes").write_bytes(b"SELECT '\xff'")
    done = redirected(folder, "sql -", redirection, env=os.environ | {"PYTHONIOENCODING": "utf-8"})
    assert done.returncode == 2
    assert "standard input" in done.stderr.lower()


@needs_linux
def test_a_pipe_that_does_not_block_gets_everything(folder):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    command = [*INDEXER, "sql", "SELECT zeroblob(900000) AS z", "--csv"]
    with subprocess.Popen(command, cwd=folder, stdout=writer), open(reader, "rb") as output:
        os.close(writer)
        assert output.read() == b"z\n" + b"00" * 900_000 + b"\n"


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_programs_get_names_without_escapes(tmp_path, encoding):
    indexed(tmp_path, {"a.py": "def f(): ...", "test_é.py": "import a\ndef test_合計(): a.f()"})

    def output(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": encoding}
        return subprocess.check_output([*INDEXER, *arguments], cwd=tmp_path, env=environment)

    query = "SELECT path, caller FROM call_edges"
    assert output("impact", "f", "--pytest").decode().split() == ["test_é.py::test_合計"]
    assert output("sql", query, "--csv").decode().split()[1] == "test_é.py,test_合計"
    assert json.loads(output("sql", query, "--json"))["rows"] == [["test_é.py", "test_合計"]]
    assert "test_合計" in output("graph", "f").decode()


@pytest.mark.parametrize("indent", [None, 2])
def test_json_in_pieces_equals_json_at_once(shop, indent):
    rows = shop.sql("VALUES (x'00', 1e999, NULL), ('a\nb', 1, 2)")
    for answer in (rows, shop.impact("Cart.total"), shop.status(), {"a": ()}):
        assert "".join(json_pieces(answer, indent)) == json.dumps(plain(answer), indent=indent)
