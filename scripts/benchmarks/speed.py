"""Measure the indexer against its speed targets, and print a Markdown table.

Times vary between runs and machines, so targets are ratios to references from the same run: the
floor (one thread reading and parsing every file), and codegraph where it is installed. Run this
with the project's development environment, on an otherwise idle machine.
"""

import argparse
import os
import platform
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import mean, median, quantiles

from benchmarks.cases import CASES, Sources
from benchmarks.corpus import DJANGO, EARLIER_DJANGO, package_tree, source_tree
from benchmarks.editor import reply_sizes, timings
from benchmarks.edits import WIDE_EDITS, add_function, random_edit
from benchmarks.native import body_edits, copy_native, native_files, native_floor
from benchmarks.page import page_timings
from benchmarks.questions import TARGET, question_times
from benchmarks.report import Report, describe, middle, ms, span
from benchmarks.tools import (
    BRANCHES,
    INDEXER,
    Cost,
    committed,
    connect,
    copy_sources,
    folder_megabytes,
    git,
    measure,
    parse_floor,
    remove_index,
    run,
    two_branches,
    watching,
)
from indexer.workspace import default_database

GROUPS = {"daemon": ("wide", "saves", "switch", "idle"), "worst": tuple(CASES)}
READING = ("editor", "page", "replies")  # These parts change no source.
PARTS = (
    "rebuild",
    "update",
    "query",
    "questions",
    "worktree",
    "restored",
    *READING,
    *GROUPS["daemon"],
    "copies",
    "homeassistant",
    "grpcio",
    *CASES,
)
HOME_ASSISTANT = "homeassistant-2024.3.3"  # The last that pip fetches under Python 3.11.
LEAF = "django/utils/text.py"
IDLE_SECONDS = 120  # Long enough to include a periodic full scan.
WORST_CASE_SECONDS = 300
# Without these, codegraph sends telemetry, starts a daemon, and ends itself in a long step.
CODEGRAPH_SWITCHES = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
    "CODEGRAPH_NO_WATCHDOG": "1",
    "CODEGRAPH_NO_INSTALL_REFRESH": "1",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = f"of {', '.join(PARTS)}, or the groups {' and '.join(GROUPS)}; by default all"
    parser.add_argument("parts", nargs="*", metavar="PART", help=choices)
    parser.add_argument("--django", type=Path, help="its unpacked source, in place of a download")
    parser.add_argument("--homeassistant", type=Path, help="likewise")
    parser.add_argument("--grpcio", type=Path, help="likewise, or any other C and C++")
    in_place = f"a Django whose own index is used, for {', '.join(READING)}"
    parser.add_argument("--indexed", type=Path, metavar="FOLDER", help=in_place)
    parser.add_argument("--codegraph", default="codegraph", help="its command, if not on PATH")
    parser.add_argument("--edits", type=int, default=200, help="saves under the daemon")
    parser.add_argument("--copies", type=int, default=10, help="copies of Django in one workspace")
    parser.add_argument("--idle", type=float, default=IDLE_SECONDS, help="seconds to idle for")
    parser.add_argument("--repeat", type=int, default=5, help="runs to take the median of")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, kept for profiling")
    options = parser.parse_args()
    wanted = {part for name in options.parts or PARTS for part in GROUPS.get(name, [name])}
    if unknown := wanted.difference(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    if options.edits < 2 or min(options.repeat, options.copies, options.idle) < 1:
        parser.error("--edits must be at least 2, and --repeat, --copies and --idle at least 1")
    for source in options.django, options.homeassistant, options.grpcio, options.indexed:
        if source and not source.is_dir():
            parser.error(f"{source} is no folder")
    if options.codegraph != "codegraph" and not shutil.which(options.codegraph):
        parser.error(f"{options.codegraph} is no command")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Measurement | Result | Ratio | Target | Met |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        _warm_up(Path(scratch, "warm-up"))
        benchmark = Benchmark((options.keep or Path(scratch)).resolve(), options)
        for part in filter(wanted.__contains__, PARTS):
            try:
                benchmark.worst(part) if part in CASES else getattr(benchmark, part)()
            except RuntimeError as error:
                benchmark.fail(part, error)
    return 1 if benchmark.misses else 0


class Benchmark(Report):
    """One method for each part. References are measured when a part first needs them."""

    def __init__(self, scratch: Path, options: argparse.Namespace) -> None:
        self._scratch = scratch
        self._options = options
        self._chance = random.Random(options.seed)
        peer = shutil.which(options.codegraph)
        self._peer = peer and os.path.abspath(peer)
        self._edits = 0

    def rebuild(self) -> None:
        """The references take turns with the rebuild, as the speed of a machine drifts."""
        floors, costs, peers = [parse_floor(self._django)], [], []
        for _ in range(self._options.repeat):
            costs.append(self._rebuild_django())
            floors.append(parse_floor(self._django))
            if self._peer:
                peers.append(self._rebuild_peer())
                floors.append(parse_floor(self._django))
        self._floor = self._reported_floor(floors)
        ratios = [cost.seconds / self._floor for cost in costs]
        name = f"`rebuild` from nothing, median of {len(costs)}"
        self._ratio(name, f"{describe(middle(costs))}; {span(ratios)}", median(ratios), 6)
        self._limit("Peak memory, all processes", max(cost.megabytes for cost in costs), 1000, "MB")
        self._limit("Size of `.indexer/`", folder_megabytes(self._django / ".indexer"), 200, "MB")
        if not peers:
            self._row("codegraph", "not installed")
            return
        size = folder_megabytes(self._peer_root / ".codegraph")
        self._row("codegraph, full index", f"{describe(middle(peers))}, {size:.0f} MB on disk")
        speeds = [peer.seconds / cost.seconds for peer, cost in zip(peers, costs, strict=True)]
        speed, name = median(speeds), "Speed against codegraph"
        self._row(name, span(speeds), f"{speed:.2f} x", "at least 1.5", speed >= 1.5)

    def update(self) -> None:
        root = self._indexed_django
        seconds = median(self._time_update(root, [INDEXER, "update"]) for _ in range(5))
        name = f"`update` after a new function in `{LEAF}`"
        self._ratio(name, ms(seconds), seconds / self._floor, 0.4)
        if self._peer:
            root = self._indexed_peer
            seconds = median(self._time_update(root, [self._peer, "sync"]) for _ in range(3))
            self._row("codegraph, the same", ms(seconds))

    def query(self) -> None:
        root = self._indexed_django
        query = [INDEXER, "callers", f"{LEAF}:slugify"]
        commands = [sys.executable, "-c", "import click, sqlite3"], [*query, "--no-update"], query
        # Taking turns spreads a passing load over all three.
        rounds = [[run(command, root) for command in commands] for _ in range(15)]
        start, as_is, caught_up = map(median, zip(*rounds, strict=True))
        self._row('Start-up: `python -c "import click, sqlite3"`', ms(start))
        self._ratio("`callers --no-update`", ms(as_is), as_is / start, 3, "start-up")
        self._row("`callers`, checking the disk first", ms(caught_up))
        if self._peer:
            root = self._indexed_peer
            command = [self._peer, "callers", "slugify"]
            seconds = median(run(command, root, self._peer_environment) for _ in range(5))
            self._row("codegraph, callers", ms(seconds))

    def questions(self) -> None:
        for name, seconds, floors in question_times(self._indexed_django, self._options.repeat):
            self._ratio(name, ms(seconds), floors, TARGET)

    def worktree(self) -> None:
        root = committed(self._indexed_django)

        def add(target: Path) -> None:
            git(root, "worktree", "add", "--quiet", "--detach", str(target))

        self._first_updates("A second worktree's first `update`", add)

    def restored(self) -> None:
        root = self._indexed_django

        def restore(target: Path) -> None:
            no_git = shutil.ignore_patterns(".git")
            shutil.copytree(root, target, ignore=no_git, copy_function=shutil.copyfile)

        self._first_updates("The first `update` of an index restored to another path", restore)

    def editor(self) -> None:
        self._timings(timings(self._django_to_read, self._chance))

    def page(self) -> None:
        self._timings(page_timings(self._django_to_read, self._chance))

    def replies(self) -> None:
        for name, full, short in reply_sizes(self._django_to_read):
            result = f"{short:,} characters, against {full:,}"
            self._row(f"Compact {name}", result, f"{short / full:.2f} x plain")

    def wide(self) -> None:
        """Each edit is made and undone, with a pause after both. The floor takes turns with it."""
        root, name = self._indexed_django, "Daemon, save to row"
        with watching(root) as daemon:
            started, first = time.monotonic(), self._with_new_function(root / LEAF)
            time.sleep(1)
            self._row(f"{name} while it warms up", ms(daemon.time_save(LEAF, first)))
            daemon.wait_until_warm()
            self._row("Its warm-up", f"{time.monotonic() - started:.0f} s")
            for kind, (path, edit) in WIDE_EDITS.items():
                before, times, ratios = (root / path).read_bytes(), [], []
                for _ in range(self._options.repeat):
                    floor = parse_floor(root)
                    times.append(daemon.time_save(path, edit(before)))
                    ratios.append(times[-1] / floor)
                    daemon.wait_until_warm()
                    daemon.time_save(path, before)
                    daemon.wait_until_warm()
                result = f"{ms(median(times))}; {span(ratios)}"
                self._ratio(f"{name}: {kind} (`{path}`)", result, median(ratios), 1)
            self._limit("Peak memory of the warm daemon", daemon.peak_megabytes, 1200, "MB")

    def saves(self) -> None:
        """Each follows the last at once, so the daemon gets no pause."""
        root, floor = self._indexed_django, self._floor
        paths = [path for path in sorted(root.rglob("*.py")) if b"def " in path.read_bytes()]
        with watching(root) as daemon:
            daemon.wait_until_warm()
            saves = []
            for file in self._chance.choices(paths, k=self._options.edits):
                path = file.relative_to(root).as_posix()
                kind, content = random_edit(file.read_bytes(), self._new_name(), self._chance)
                saves.append((daemon.time_save(path, content), kind, path))
        times = [seconds for seconds, _, _ in saves]
        name = f"Daemon, save to row over {len(saves)} edits"
        self._limit(f"{name}: median", 1000 * median(times), 100, "ms")
        slow = quantiles(times, n=20, method="inclusive")[-1]
        self._ratio(f"{name}: 95th percentile", ms(slow), slow / floor, 0.25)
        seconds, kind, path = max(saves)
        self._ratio(f"{name}: slowest", f"{ms(seconds)} ({kind} in `{path}`)", seconds / floor, 1)

    def switch(self) -> None:
        root = copy_sources(source_tree(EARLIER_DJANGO), self._scratch / "branches")
        paths = two_branches(root, self._django_source)
        with watching(root) as daemon:
            times, ratios = [], []
            for number in range(self._options.repeat):
                daemon.wait_until_warm()
                floor = parse_floor(root)
                times.append(daemon.time_switch(BRANCHES[number % 2], paths))
                ratios.append(times[-1] / floor)
        name = f"Daemon, a switch to or from {EARLIER_DJANGO} ({len(paths)} files)"
        self._ratio(name, f"{ms(median(times))}; {span(ratios)}", median(ratios), 2)

    def idle(self) -> None:
        with watching(self._indexed_django) as daemon:
            daemon.wait_until_warm()
            before = daemon.cpu_seconds()
            time.sleep(self._options.idle)
            share = 100 * (daemon.cpu_seconds() - before) / self._options.idle
        self._row("Idle daemon", f"{share:.2f}% of a core", "", "under 1%", share < 1)

    def copies(self) -> None:
        count, root = self._options.copies, self._scratch / "copies"
        for number in range(count):
            # Equal files would be parsed once for all, which ten real projects do not allow.
            copy_sources(self._django_source, root / f"copy{number}", f"\n# Copy {number}\n")
        # The machine's speed drifts, so one copy is measured on both sides of the many.
        before = self._rebuild_django()
        many = measure([INDEXER, "rebuild"], root)
        ones = before, self._rebuild_django()
        seconds, megabytes = mean(one.seconds for one in ones), mean(one.megabytes for one in ones)
        name, most = f"{count} copies of Django", 1.2 * count
        result = f"{describe(many)}, against {seconds:.1f} s"
        self._ratio(f"{name}: time", result, many.seconds / seconds, most, "one")
        memory = f"{many.megabytes:,.0f} MB"
        self._ratio(f"{name}: memory", memory, many.megabytes / megabytes, most, "one")
        alone, among = self._time_saves(self._django, LEAF), self._time_saves(root, f"copy0/{LEAF}")
        self._ratio(f"{name}: a save", f"{ms(among)} against {ms(alone)}", among / alone, 2, "one")

    def homeassistant(self) -> None:
        source = self._options.homeassistant or source_tree(HOME_ASSISTANT)
        root = copy_sources(source, self._scratch / "homeassistant")
        floor = parse_floor(root)
        cost = measure([INDEXER, "rebuild"], root)
        ratio = f"{cost.seconds / floor:.2f} x its floor of {floor:.1f} s"
        self._row(f"{source.resolve().name}: {_contents(root)}", describe(cost), ratio)

    def grpcio(self) -> None:
        """Its C and C++ alone. A rebuild takes minutes, so there is one, between two floors."""
        source = (self._options.grpcio or package_tree("pypi", "grpcio", "1.74.0")).resolve()
        root = copy_native(source, self._scratch / "native")
        lines = sum(path.read_bytes().count(b"\n") for path in native_files(root))
        if not lines:
            raise RuntimeError(f"{source} holds no C or C++")
        before = native_floor(root)
        cost = measure([INDEXER, "rebuild"], root)
        floor = self._reported_floor(
            [before, native_floor(root)], f"{source.name}, {lines:,} lines"
        )
        self._ratio(
            f"`rebuild`: {_contents(root)}", f"{cost.seconds:.1f} s", cost.seconds / floor, 8
        )
        self._row(
            "Its CPU time", f"{cost.cpu_seconds:.1f} s", f"{cost.cpu_seconds / floor:.2f} x floor"
        )
        self._limit("Peak memory, all processes", cost.megabytes, 2000, "MB")
        self._row("Size of `.indexer/`", f"{folder_megabytes(root / '.indexer'):,.0f} MB")
        edits = list(islice(body_edits(root, self._chance), self._options.edits))
        if len(edits) < 2:
            raise RuntimeError(f"{source} has too few source files to edit")
        with watching(root) as daemon:
            saves = [(daemon.time_save(path, content), path) for path, content in edits]
        times = [seconds for seconds, _ in saves]
        name = f"Daemon, save to row over {len(saves)} edits of a body"
        self._limit(f"{name}: median", 1000 * median(times), 300, "ms")
        self._row(f"{name}: 95th percentile", ms(quantiles(times, n=20, method="inclusive")[-1]))
        self._row(f"{name}: slowest", f"{ms(max(times))} (`{max(saves)[1]}`)")
        self._native_peer(source, floor, edits[:3])

    def _native_peer(self, source: Path, floor: float, edits: list[tuple[str, bytes]]) -> None:
        if not self._peer:
            self._row("codegraph", "not installed")
            return
        root = committed(copy_native(source, self._scratch / "native-peer"))
        try:
            cost = measure([self._peer, "init", "-y"], root, self._peer_environment)
        except RuntimeError as error:  # The peer's failure is no miss of ours.
            self._row("codegraph, full index", "failed")
            print(error, file=sys.stderr)
            return
        result = f"{describe(cost)}, {folder_megabytes(root / '.codegraph'):.0f} MB on disk"
        self._row("codegraph, full index", result, f"{cost.seconds / floor:.2f} x floor")
        times = []
        for path, content in edits:
            (root / path).write_bytes(content)
            times.append(run([self._peer, "sync"], root, self._peer_environment))
        self._row("codegraph, `sync` after an edit of a body", ms(median(times)))

    def worst(self, case: str) -> None:
        """Four times the input costs at most 4 x in linear time, and up to 16 x in quadratic."""
        name, generate, size = CASES[case]
        roots = [_write(self._scratch / f"{case}{n}", generate(n)) for n in (size // 4, size)]
        command = [INDEXER, "rebuild"]
        quarter, whole = (measure(command, root, patience=WORST_CASE_SECONDS) for root in roots)
        # CPU time, as only the larger input may be worth starting workers for.
        growth = (whole.cpu_seconds or whole.seconds) / (quarter.cpu_seconds or quarter.seconds)
        self._ratio(f"{name}: {_contents(roots[1])}", describe(whole), growth, 6, "a quarter")

    def fail(self, name: str, error: RuntimeError) -> None:
        self._row(name, "failed", met=False)
        print(error, file=sys.stderr)

    @cached_property
    def _django_source(self) -> Path:
        return Path(self._options.django or source_tree(DJANGO)).resolve()

    @cached_property
    def _django(self) -> Path:
        return copy_sources(self._django_source, self._scratch / "django")

    @cached_property
    def _floor(self) -> float:
        return self._reported_floor([parse_floor(self._django) for _ in range(3)])

    def _reported_floor(self, times: list[float], name: str = "") -> float:
        result = f"{median(times):.2f} s ({min(times):.2f} to {max(times):.2f})"
        self._row(f"The floor on {name or self._django_source.name}", result)
        return median(times)

    def _rebuild_django(self) -> Cost:
        remove_index(self._django)
        return measure([INDEXER, "rebuild"], self._django)

    @property
    def _indexed_django(self) -> Path:
        if not default_database(self._django).exists():
            self._rebuild_django()
        return self._django

    @property
    def _django_to_read(self) -> Path:
        indexed: Path | None = self._options.indexed
        return indexed.resolve() if indexed else self._indexed_django

    @cached_property
    def _peer_environment(self) -> dict[str, str]:
        (self._scratch / "home").mkdir(parents=True)
        return {**CODEGRAPH_SWITCHES, "HOME": str(self._scratch / "home")}

    @cached_property
    def _peer_root(self) -> Path:
        return committed(copy_sources(self._django_source, self._scratch / "peer"))

    def _first_updates(self, name: str, check_out: Callable[[Path], None]) -> None:
        """Each is in a new folder, and takes turns with the floor."""
        floors, costs = [], []
        for _ in range(self._options.repeat):
            root = self._scratch / f"checkout-{self._new_name()}"
            check_out(root)
            floors.append(parse_floor(root))
            costs.append(measure([INDEXER, "update"], root))
            contents = _contents(root)
            shutil.rmtree(root)
        floor, cost = self._reported_floor(floors), middle(costs)
        self._ratio(f"{name}: {contents}", describe(cost), cost.seconds / floor, 1.5)

    def _rebuild_peer(self) -> Cost:
        shutil.rmtree(self._peer_root / ".codegraph", ignore_errors=True)
        return measure([str(self._peer), "init", "-y"], self._peer_root, self._peer_environment)

    @property
    def _indexed_peer(self) -> Path:
        if not (self._peer_root / ".codegraph").exists():
            self._rebuild_peer()
        return self._peer_root

    def _time_update(self, root: Path, command: Sequence[str]) -> float:
        (root / LEAF).write_bytes(self._with_new_function(root / LEAF))
        return run(command, root, None if command[0] == INDEXER else self._peer_environment)

    def _time_saves(self, root: Path, path: str) -> float:
        with watching(root) as daemon:
            return median(
                daemon.time_save(path, self._with_new_function(root / path)) for _ in range(15)
            )

    def _with_new_function(self, path: Path) -> bytes:
        return add_function(path.read_bytes(), self._new_name(), self._chance)

    def _new_name(self) -> str:
        self._edits += 1
        return f"edit{self._edits}"


def _warm_up(root: Path) -> None:
    """Have the bytecode cached, as an installation has. Compiling it would swamp short commands."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for source in "def f(): ...", "def f(): f()":
        run([INDEXER, "callers", "f", "--workspace", "."], _write(root, {"a.py": source}))


def _write(root: Path, sources: Sources) -> Path:
    for path, text in sources.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return root


def _contents(root: Path) -> str:
    """Say what an index holds, so that giving up on the input cannot pass for speed."""
    query = """
        SELECT count(*), sum(status <> 'indexed'),
            (SELECT count(*) FROM resolutions WHERE confidence <> 'possible'),
            (SELECT count(*) FROM call_sites WHERE unresolved IS NOT NULL)
        FROM files
    """
    with closing(connect(default_database(root))) as connection:
        files, flawed, edges, unresolved = connection.execute(query).fetchone()
    flaws = f" ({flawed:,} partial or skipped)" if flawed else ""
    return f"files {files:,}{flaws}, edges {edges:,}, unresolved {unresolved:,}"
