"""Time what the local page asks as its reader types and clicks."""

import json
import random
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean, median
from typing import Any
from urllib.parse import urlencode, urlsplit

import psutil

from benchmarks.editor import SAMPLE, TURNS, Timing, functions_by_calls
from benchmarks.tools import INDEXER
from indexer import Index


def page_timings(root: Path, chance: random.Random) -> Iterator[Timing]:
    """From the request to the last byte of its reply. They change no source."""
    Index(root).update()
    functions = functions_by_calls(root)
    called = [one for one in functions if one[-1]]
    sample = chance.sample(called, min(SAMPLE, len(called)))
    with closing(_Page(root)) as page:
        while not page.ask("pulse")["is_watched"]:
            time.sleep(0.2)
        # A search follows every key, so most are for the start of a name.
        names = (name.strip("_") or name for _, name, *_ in sample)
        typed = [name[: chance.randint(1, len(name))] for name in names]
        searches = [page.time("search", "matches", words=words, limit=10) for words in typed]
        yield _timing(f"Page, a search: median of {len(typed)}", searches, 0.2)
        views = [page.time_view(path, name, line) for path, _, line, _, name, _ in sample]
        yield _timing(f"Page, a symbol's view: median of {len(views)} functions", views, 0.2)
        path, _, line, _, name, calls = functions[0]
        views = [page.time_view(path, name, line) for _ in range(TURNS)]
        yield _timing(f"Page, the most-called function, `{name}`: {calls:,} calls", views, 1)


def _timing(name: str, costs: list[tuple[float, float]], most: float) -> Timing:
    walls, cpus = zip(*costs, strict=True)
    return Timing(name, median(walls), mean(cpus), most)


class _Page:
    def __init__(self, root: Path) -> None:
        command = [INDEXER, "explore", "--no-browser", "--workspace", str(root)]
        self._server = psutil.Popen(command, stdout=subprocess.PIPE, text=True)
        if not (line := self._server.stdout.readline().strip()):
            raise RuntimeError("`indexer explore` did not start.")
        self._url = urlsplit(line)
        self._connection = HTTPConnection(self._url.netloc)

    def close(self) -> None:
        self._connection.close()
        self._server.send_signal(signal.SIGTERM)
        self._server.communicate()

    def ask(self, question: str, **parameters: object) -> Any:
        self._connection.request("GET", f"{self._url.path}api/{question}?{urlencode(parameters)}")
        answer = json.loads(self._connection.getresponse().read())
        if "error" in answer:
            raise RuntimeError(f"{question} of {parameters} failed: {answer['error']}")
        return answer

    def time(self, question: str, needed: str, **parameters: object) -> tuple[float, float]:
        """The wall time and the server's CPU time of an answer that must hold something."""
        start, cpu_start = time.perf_counter(), sum(self._server.cpu_times()[:2])
        if not self.ask(question, **parameters)[needed]:
            raise RuntimeError(f"{question} of {parameters} gave no {needed}.")
        return time.perf_counter() - start, sum(self._server.cpu_times()[:2]) - cpu_start

    def time_view(self, path: str, name: str, line: int) -> tuple[float, float]:
        return self.time("symbol", "source", path=path, name=name, line=line)
