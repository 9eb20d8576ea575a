"""Time the questions that people ask while they read code: in an editor, and of an overview."""

import json
import random
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil

from benchmarks.tools import INDEXER, connect, measure
from indexer import Index
from indexer.mcp_server.compact import compact
from indexer.query.plain import plain
from indexer.workspace import default_database

SAMPLE = 200
TURNS = 5
_CALLED = """
    SELECT f.path, c.name, c.start_line, c.end_line, c.qualified_name, (
        SELECT count(DISTINCT s.id) FROM resolutions r JOIN call_sites s ON s.id = r.site_id
        WHERE r.callee_id = c.id AND r.confidence != 'possible' AND s.syntax != 'reference'
    ) AS calls
    FROM chunks c JOIN files f ON f.id = c.file_id
    WHERE c.kind IN ('function', 'method') AND NOT f.is_test AND f.status = 'indexed'
    ORDER BY calls DESC, c.chunk_id
"""


class Timing(NamedTuple):
    name: str
    seconds: float
    cpu_seconds: float
    most: float  # The target, in seconds.


def timings(root: Path, chance: random.Random) -> Iterator[Timing]:
    """They change no source, so any indexed Django serves."""
    Index(root).update()
    costs = [measure([INDEXER, "overview"], root) for _ in range(TURNS)]
    seconds, cpu_seconds = median(c.seconds for c in costs), median(c.cpu_seconds for c in costs)
    yield Timing("`overview`, whole process", seconds, cpu_seconds, 2)
    functions = functions_by_calls(root)
    with closing(_Editor(root)) as editor:
        editor.request("workspace/symbol", {"query": "a"})  # This waits for the index.
        called = [one for one in functions if one[-1]]
        sample = chance.sample(called, min(SAMPLE, len(called)))
        for side in "incoming", "outgoing":
            walls, cpus = zip(*(editor.time_calls(side, *one[:4]) for one in sample), strict=True)
            name = f"Call hierarchy, {side}: median of {len(sample)} functions"
            # The system counts CPU time in hundredths of a second, too coarsely for a median.
            yield Timing(name, median(walls), sum(cpus) / len(cpus), 0.2)
        *place, name, calls = functions[0]
        turns = [editor.time_calls("incoming", *place) for _ in range(TURNS)]
        seconds, cpu_seconds = map(median, zip(*turns, strict=True))
        yield Timing(
            f"The most-called function, `{name}`: {calls:,} calls", seconds, cpu_seconds, 1
        )


def functions_by_calls(root: Path) -> list[Any]:
    with closing(connect(default_database(root))) as connection:
        return connection.execute(_CALLED).fetchall()


def reply_sizes(root: Path) -> Iterator[tuple[str, int, int]]:
    """The characters of an MCP reply, plain and compact."""
    index = Index(root)
    answers = {
        "`list_calls` of `reverse`": index.callers("django.urls.reverse"),
        "`find_connections` of `Model.save`": index.connections("django.db.models.Model.save"),
        "`search_symbols`": index.search("cache key"),
        "`show_overview`": index.overview(limit=12),
    }
    forms: tuple[Callable[[Any], object], ...] = plain, compact
    for name, answer in answers.items():
        full, short = (len(json.dumps(form(answer), separators=(",", ":"))) for form in forms)
        yield name, full, short


class _Editor:
    """A bare client, since a library's would add its own time to the server's."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._server = psutil.Popen([INDEXER, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        self._send({"method": "initialized", "params": {}})

    def close(self) -> None:
        self._server.communicate()

    def time_calls(
        self, side: str, path: str, name: str, first: int, last: int
    ) -> tuple[float, float]:
        """The wall and CPU time from a cursor on a function's name to its calls: two requests."""
        lines = (self._root / path).read_text(encoding="utf-8").split("\n")
        line = next(at for at in range(first - 1, last) if f"def {name}" in lines[at])
        position = {"line": line, "character": lines[line].index("def ") + len("def ")}
        cursor = {"textDocument": {"uri": (self._root / path).as_uri()}, "position": position}
        start, cpu_start = time.perf_counter(), sum(self._server.cpu_times()[:2])
        if not (items := self.request("textDocument/prepareCallHierarchy", cursor)):
            raise RuntimeError(f"The server found no function at {path}:{line + 1}")
        if (
            not self.request(f"callHierarchy/{side}Calls", {"item": items[0]})
            and side == "incoming"
        ):
            raise RuntimeError(f"The server found no caller of {path}:{line + 1}")
        return time.perf_counter() - start, sum(self._server.cpu_times()[:2]) - cpu_start

    def request(self, method: str, params: object) -> Any:
        self._send({"id": 1, "method": method, "params": params})
        output = self._server.stdout
        while header := output.readline():
            while output.readline().strip():
                pass
            message = json.loads(output.read(int(header.partition(b":")[2])))
            if "error" in message:
                raise RuntimeError(f"{method} failed: {message['error']['message']}")
            if "result" in message:
                return message["result"]
        raise RuntimeError("The language server ended.")

    def _send(self, message: dict[str, object]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()
