"""Edit a copy of Django at random under the daemon, with readers at work and random kills.

Some edits reach far, and some change as many files as a switch between two releases does.

It passes if no reader sees an error or a dangling row, the end state equals a rebuild, memory
levels off and the WAL shrinks again. The kills fall in the first tenth, since each leaves a cold
daemon. One warm process lives through the rest, and its memory is judged in the second half.
"""

import argparse
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median

from benchmarks.corpus import DJANGO, EARLIER_DJANGO, source_tree
from benchmarks.edits import WIDE_EDITS, random_edit
from benchmarks.tools import (
    INDEXER,
    MEGABYTE,
    Daemon,
    connect,
    copy_sources,
    resident_megabytes,
    run,
)
from indexer.workspace import default_database

# No edit touches this file, so there is always something to ask about.
ANCHOR = "soak_anchor.py"
# Of each cycle of edits, the first come calmly and the rest in a burst that outruns the daemon.
CYCLE, CALM = 200, 40
MOST_GROWTH = 1.1
WAL_SECONDS = 30
FAILURE_SIGNS = ("Traceback", "is not updated", "a fault in indexer")

# Every public row, with names in place of ids.
GRAPH = (
    "SELECT path, module, content_hash, is_test, status, detail FROM files",
    """SELECT c.chunk_id, p.chunk_id, c.ordinal, c.signature, c.docstring, c.decorators, c.traits
       FROM chunks c LEFT JOIN chunks p ON p.id = c.parent_id""",
    """SELECT c.chunk_id, line, col, s.end_line, end_col, s.name, syntax, s.kind, outside_name,
           unresolved, rank, callee.chunk_id, confidence, reason, evidence, score, via.chunk_id,
           collection, access
       FROM call_sites s JOIN chunks c ON c.id = caller_id
       LEFT JOIN resolutions ON site_id = s.id
       LEFT JOIN chunks callee ON callee.id = callee_id LEFT JOIN chunks via ON via.id = via_id""",
    """SELECT c.chunk_id, position, b.chunk_id, outside_name
       FROM bases JOIN chunks c ON c.id = class_id LEFT JOIN chunks b ON b.id = base_id""",
    """SELECT path, e.name, chunk_id
       FROM exports e JOIN files f ON f.id = e.file_id JOIN chunks c ON c.id = definition_id""",
    """SELECT c.chunk_id, u.line, col, u.name, access, confidence, v.qualified_name
       FROM variable_uses u JOIN chunks c ON c.id = user_id
       LEFT JOIN variables v ON v.id = variable_id""",
    """SELECT chunk_id, t.kind, t.name FROM triggers t JOIN chunks c ON c.id = definition_id""",
    """SELECT chunk_id, line, path, outside_name, runs
       FROM imports JOIN chunks c ON c.id = scope_id LEFT JOIN files f ON f.id = imported_id""",
    "SELECT chunk_id, s.* FROM chunk_search s LEFT JOIN chunks c ON c.id = s.rowid",
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=2000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--source", type=Path, help="a project to copy in place of Django")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, kept for inspection")
    options = parser.parse_args()
    if options.edits < max(10, 10 * options.kills) or options.kills < 0:
        parser.error("--edits must be at least 10, and ten times --kills")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve() / "workspace"
        copy_sources(options.source or source_tree(DJANGO), root)
        branch = {} if options.source else _other_branch(root, source_tree(EARLIER_DJANGO))
        editor = Editor(root, chance := random.Random(options.seed), branch)
        checks = soak(root, editor, options.edits, options.kills, chance)
    for passed, finding in checks:
        print(f"{'ok' if passed else 'FAILED':6} {finding}")
    return 0 if all(passed for passed, _ in checks) else 1


def _other_branch(root: Path, release: Path) -> dict[Path, bytes]:
    """The files that another release has otherwise."""
    theirs = {root / path.relative_to(release): path.read_bytes() for path in release.rglob("*.py")}
    return {
        path: data for path, data in theirs.items() if path.exists() and path.read_bytes() != data
    }


def soak(
    root: Path, editor: "Editor", edits: int, kills: int, chance: random.Random
) -> list[tuple[bool, str]]:
    kill_after = set(chance.sample(range(edits // 10), kills))
    (root / ANCHOR).write_text("def soak_anchor(): ...\nsoak_anchor()\n")
    database = default_database(root)
    memory: list[float] = []
    largest_wal, started = 0.0, time.monotonic()
    daemon = Daemon(root)
    try:
        daemon.wait_until_ready()
        with readers(root) as (reads, errors):
            for number in range(edits):
                editor.edit(f"edit{number}")
                time.sleep(chance.choice((0, 0, 0.01, 0.06, 0.15)))
                if number in kill_after:
                    daemon = restart(daemon, chance)
                elif number % CYCLE <= CALM and number % 5 == 0:
                    settle(daemon, number)  # Or else the edits would merge into a few batches.
                if number >= edits // 10 and (number - edits // 10) % CYCLE == 0:
                    daemon.wait_until_warm()  # The user thinks for a while.
                if number >= edits // 2:
                    memory.append(resident_megabytes(daemon.family()))
                largest_wal = max(largest_wal, wal_megabytes(database))
                if number % 100 == 99:
                    print(
                        f"{number + 1} edits, {time.monotonic() - started:.0f} s", file=sys.stderr
                    )
        # From here on, no query catches up on the daemon's behalf.
        for number in range(edits, edits + 10):
            editor.edit(f"edit{number}")
        settle(daemon, edits + 10)
        deadline = time.monotonic() + WAL_SECONDS
        daemon.wait_until(lambda: not wal_megabytes(database) or time.monotonic() > deadline)
        last_wal = wal_megabytes(database)
    finally:
        daemon.close()

    fresh = root.with_name("rebuilt.db")
    run([INDEXER, "rebuild", str(root), "--db", str(fresh)], root)
    differences = list(compare(database, fresh))
    log = daemon.log.read_text(errors="replace")
    failures = [line for line in log.splitlines() if any(sign in line for sign in FAILURE_SIGNS)]
    quarter = len(memory) // 4
    levels = [median(memory[n * quarter : (n + 1) * quarter]) for n in range(4)]
    course = ", ".join(f"{level:.0f}" for level in levels)
    return [
        (not failures, f"{edits} edits, {kills} kills, {log.count(' resolved ')} batches"),
        (not errors, f"{reads.total()} reads ({dict(reads)}), {len(errors)} with an error"),
        (not differences, f"{len(differences)} rows differ from a rebuild"),
        (levels[3] <= MOST_GROWTH * levels[2], f"memory over the second half: {course} MB"),
        (not last_wal, f"WAL: at most {largest_wal:.0f} MB, and {last_wal:.0f} MB at the end"),
        *((False, detail) for detail in (*failures[:5], *errors[:5], *differences[:10])),
    ]


class Editor:
    """Changes a workspace at random. Damage is undone in time, so the project stays itself."""

    def __init__(self, root: Path, chance: random.Random, branch: dict[Path, bytes]) -> None:
        self._root = root
        self._branch = branch
        self._chance = chance
        self._paths = sorted(root.rglob("*.py"))
        self._undo: list[Callable[[], object]] = []

    def edit(self, name: str) -> None:
        roll = self._chance.random()
        if self._undo and (roll < 0.1 or len(self._undo) > 10):
            self._undo.pop()()  # The latest first, so that each finds things as it left them.
            return
        if self._branch and roll < 0.12:
            relative, edit = self._chance.choice(list(WIDE_EDITS.values()))
            file = self._root / relative
            wide = {file: edit(file.read_bytes())} if file.exists() else {}
            self._replace(self._branch if roll < 0.105 else wide)
            return
        path = self._chance.choice([*filter(Path.exists, self._chance.choices(self._paths, k=200))])
        source = path.read_bytes()
        if roll < 0.85:
            self._save(path, random_edit(source, name, self._chance)[1])
        elif roll < 0.89:
            lines = source.splitlines(keepends=True)
            lines.insert(self._chance.randint(0, len(lines)), b"    x = foo(\n")
            self._save(path, b"".join(lines))
            self._undo.append(lambda: self._save(path, source))
        elif roll < 0.92:
            path.unlink()
            self._undo.append(lambda: self._save(path, source))
        elif roll < 0.95:
            self._save(copy := path.with_stem(name), source)
            self._undo.append(copy.unlink)
        else:
            is_deep = len(path.relative_to(self._root).parts) > 2
            moved = path.parent if is_deep and roll > 0.98 else path
            target = moved.rename(moved.with_stem(name))
            self._undo.append(lambda: target.rename(moved))

    def _replace(self, contents: Mapping[Path, bytes | None]) -> None:
        before = {path: path.read_bytes() for path in contents if path.exists()}
        self._put({path: contents[path] for path in before})
        self._undo.append(lambda: self._put(before))

    def _put(self, contents: Mapping[Path, bytes | None]) -> None:
        for path, content in contents.items():
            if content is None:
                path.unlink()
            else:
                self._save(path, content)

    def _save(self, path: Path, content: bytes) -> None:
        if self._chance.random() < 0.5:
            path.write_bytes(content)
        else:
            path.with_suffix(".tmp").write_bytes(content)
            os.replace(path.with_suffix(".tmp"), path)


def restart(daemon: Daemon, chance: random.Random) -> Daemon:
    time.sleep(chance.uniform(0.02, 0.2))  # The batch of the last edit is likely to be running.
    daemon.process.kill()
    daemon.process.wait()
    return Daemon(daemon.root)


def settle(daemon: Daemon, number: int) -> None:
    """Wait until the daemon has seen every edit so far: events keep their order."""
    daemon.time_save("soak_clock.py", f"tick = {number}\n".encode())


@contextmanager
def readers(root: Path) -> Iterator[tuple[Counter[str], list[str]]]:
    """Read in three ways until the block ends. Yield the count of reads, and their errors."""
    reads: Counter[str] = Counter()
    errors: list[str] = []
    finished = threading.Event()

    def edge() -> object:
        with closing(connect(default_database(root))) as connection:
            query = "SELECT caller FROM call_edges WHERE path = ?"
            rows = connection.execute(query, (ANCHOR,)).fetchall()
        return rows != [("<module>",)] and f"the anchor's edges are {rows}"

    def dangling() -> object:
        with closing(connect(default_database(root))) as connection:
            return connection.execute("PRAGMA foreign_key_check").fetchall()[:3]

    def command() -> object:
        query = [INDEXER, "callers", "soak_anchor"]
        result = subprocess.run(query, cwd=root, capture_output=True, text=True)
        output = result.stdout + result.stderr
        return (result.returncode or ANCHOR not in output or "stale" in output) and output

    def repeat(read: Callable[[], object], pause: float) -> None:
        while not finished.wait(pause):
            try:
                fault = read()
            except (sqlite3.Error, OSError) as error:
                fault = repr(error)
            reads[read.__name__] += 1
            if fault:
                errors.append(f"{read.__name__}: {fault}")

    work = (edge, 0.02), (dangling, 2.0), (command, 3.0)
    threads = [threading.Thread(target=repeat, args=arguments) for arguments in work]
    for thread in threads:
        thread.start()
    try:
        yield reads, errors
    finally:
        finished.set()
        for thread in threads:
            thread.join()


def wal_megabytes(database: Path) -> float:
    with suppress(FileNotFoundError):
        return Path(f"{database}-wal").stat().st_size / MEGABYTE
    return 0.0


def compare(kept: Path, fresh: Path) -> Iterator[str]:
    with closing(connect(kept)) as ours, closing(connect(fresh)) as theirs:
        yield from (f"dangling: {row}" for row in ours.execute("PRAGMA foreign_key_check"))
        for query in GRAPH:
            left, right = Counter(ours.execute(query)), Counter(theirs.execute(query))
            yield from (f"only under the daemon: {row}" for row in left - right)
            yield from (f"only in the rebuild: {row}" for row in right - left)
