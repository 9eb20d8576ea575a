"""Break a project's functions one at a time, and see whether every test that fails was selected.

Usage: python scripts/check_selection.py PROJECT [--python PYTHON] [--data FILE] [--together]

It works on a copy. Each function is made to raise, and `impact --diff` is asked with and without
the coverage data. A third of them first get a new caller, in a commit that the data has not seen.
Only the tests that a selection left out are run, since no other can show a fault in it.

A failure counts if it shows the planted error. Any other must come back in each of five more runs,
and is ruled out if the test also fails in a control run between them, with nothing broken.

`--together` is for slow suites. It runs the suite once, and for each test breaks all the functions
that it was left out for. That cannot show a result which an earlier test has cached.
"""

import argparse
import ast
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, cycle
from pathlib import Path
from typing import Any, NamedTuple

from indexer import Index

Insertion = tuple[str, int, str]  # A path, the line that the text goes before, and the text.

# GUARD is true, unless all the breakages share one run.
BREAK = "if GUARD: raise BaseException('broken NUMBER')"
CONTROL_RUNS = 5
PLUGIN = """
import builtins, json, os, pytest
with open(os.environ["PLAN"]) as stream:
    plan = json.load(stream)
builtins.BROKEN = {number for numbers in plan.values() for number in numbers}
name = lambda item: item.nodeid.partition("[")[0]
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if name(item) in plan]
@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    builtins.BROKEN = set(plan[name(item)])
def pytest_runtest_logreport(report):
    if report.failed:
        with open(os.environ["PLAN"] + ".failed", "a") as failed:
            print(json.dumps([name(report), "BaseException: broken" in report.longreprtext]),
                  file=failed)
pytest_collectreport = pytest_runtest_logreport
"""
RAN = """
    SELECT f.path, f.module, f.is_test, c.qualified_name, c.start_line, c.parent_id, c.name
    FROM observed_definitions o JOIN files f USING (path) JOIN chunks c ON c.file_id = f.id
    WHERE length(o.tests) AND c.qualified_name = o.qualified_name AND c.ordinal = o.ordinal
        AND c.kind IN ('function', 'method') AND o.is_measured
    ORDER BY 1, 5
"""
HEIRS = """
    SELECT f.path, c.end_line, b.base_id,
        (SELECT group_concat(name, ' ') FROM chunks WHERE parent_id = c.id)
    FROM bases b JOIN chunks c ON c.id = b.class_id JOIN files f ON f.id = c.file_id
    WHERE b.base_id AND NOT f.is_test AND c.qualified_name = c.name ORDER BY 1, 2
"""


class Function(NamedTuple):
    path: str
    module: str
    is_test: bool
    qualified_name: str
    parent_id: int
    syntax: ast.FunctionDef

    def starting_with(self, text: str) -> Insertion:
        first = self.syntax.body[ast.get_docstring(self.syntax) is not None]
        decorators = getattr(first, "decorator_list", [])
        line = min(one.lineno for one in (first, *decorators))
        return self.path, line, indented(text, first.col_offset)

    def call(self) -> str:
        arguments = self.syntax.args
        given = ["None"] * len(arguments.posonlyargs + arguments.args)
        given += [f"{one.arg}=None" for one in arguments.kwonlyargs]
        top, dot, rest = self.qualified_name.partition(".")
        return (
            f"if GUARD:\n    from {self.module} import {top} as _target\n"
            f"    _target{dot}{rest}({', '.join(given)})"
        )


class Breakage(NamedTuple):
    label: str
    earlier: list[Insertion]  # Committed first.
    breaking: Insertion


def indented(text: str, columns: int) -> str:
    return "".join(f"{' ' * columns}{line}\n" for line in text.split("\n"))


def functions_that_ran(index: Index) -> Iterator[Function]:
    trees: dict[str, dict[int, ast.FunctionDef]] = {}
    for path, module, is_test, qualified_name, line, parent_id, _ in rows(index, RAN):
        if path not in trees:
            nodes = ast.walk(ast.parse((index.root / path).read_bytes()))
            trees[path] = {
                min([node.lineno, *(one.lineno for one in node.decorator_list)]): node
                for node in nodes
                if isinstance(node, ast.FunctionDef)
            }
        if syntax := trees[path].get(line):
            yield Function(path, module, is_test, qualified_name, parent_id, syntax)


def rows(index: Index, sql: str) -> list[Any]:
    with closing(sqlite3.connect(index.database)) as connection:
        return connection.execute(sql).fetchall()


def breakages(index: Index, number: int, chance: random.Random) -> Iterator[Breakage]:
    ran = list(functions_that_ran(index))
    product = [one for one in ran if not one.is_test]
    tests = [one for one in ran if one.is_test and one.syntax.name.startswith("test")]
    plain = [
        one
        for one in product
        if one.syntax.col_offset <= 4 * one.qualified_name.count(".") <= 4
        and not one.syntax.decorator_list
        and (one.syntax.col_offset == 0 or one.qualified_name.lstrip("_")[0].isupper())
    ]
    overrides = [
        (path, end, one.syntax.name)
        for path, end, base_id, own in rows(index, HEIRS)
        for one in plain
        if one.parent_id == base_id and one.syntax.name not in (own or "").split()
    ]
    for one in chance.sample(product, number - number // 3):
        yield Breakage(one.qualified_name, [], one.starting_with(BREAK))
    kinds = cycle(("caller", "helper", "override", "edited test", "new test"))
    for one, kind in zip(chance.sample(plain, number // 3), kinds, strict=False):
        call, caller = one.call(), chance.choice(tests if "test" in kind else product)
        name, body = f"new_{chance.randrange(10**6)}", indented(call, 4)
        earlier = [caller.starting_with(call)]
        if kind == "helper":
            helper = caller.path, sys.maxsize, f"\ndef {name}():\n{body}"
            earlier = [caller.starting_with(f"{name}()"), helper]
        elif kind == "new test":
            earlier = [(caller.path, sys.maxsize, f"\ndef test_{name}():\n{body}")]
        elif kind == "override" and overrides:
            path, end, method = chance.choice(overrides)
            text = f"def {method}(self, *a, **k):\n{body}    return super().{method}(*a, **k)"
            earlier = [(path, end + 1, indented(text, 4))]
        yield Breakage(f"{one.qualified_name}, after: {kind}", earlier, one.starting_with(BREAK))


class Copy:
    def __init__(self, project: Path, folder: Path, python: str) -> None:
        self.root, self._folder, self._python = folder / "project", folder, python
        shutil.copytree(project, self.root, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        (folder / "selection_plan.py").write_text(PLUGIN)
        self._originals: dict[str, str] = {}
        self.flaky: set[str] = set()  # They failed, but not every time.
        self.ruled_out: set[str] = set()  # They failed in a control run.
        self.git("init")

    def git(self, *arguments: str) -> None:
        command = ["git", "-c", "user.name=check", "-c", "user.email=check@example.com", *arguments]
        subprocess.run(command, cwd=self.root, check=True, capture_output=True)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--no-gpg-sign", "--message", "Edit")

    def write(self, insertions: list[Insertion]) -> None:
        """Make the source the original with these insertions."""
        for path, _, _ in insertions:
            self._originals.setdefault(path, (self.root / path).read_text(encoding="utf-8"))
        for path, original in self._originals.items():
            lines = original.splitlines(keepends=True)
            for _, line, text in sorted(
                (one for one in insertions if one[0] == path), reverse=True
            ):
                lines.insert(line - 1, text.replace("GUARD", "True"))
            if (text := "".join(lines)) != (self.root / path).read_text(encoding="utf-8"):
                (self.root / path).write_text(text, encoding="utf-8")

    def pytest(self, *arguments: str) -> str:
        paths = os.pathsep.join(map(str, (self.root / "src", self.root, self._folder)))
        plan = str(self._folder / "plan")
        environment = os.environ | {
            "PYTHONPATH": paths,
            "PLAN": plan,
            "PYTHONPYCACHEPREFIX": plan + ".pyc",
        }
        command = [self._python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
        return subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True
        ).stdout

    def failures(self, insertions: list[Insertion], plan: dict[str, list[int]]) -> set[str]:
        """The tests that these insertions fail."""
        self.write(insertions)
        first = self._run(plan)
        shown = {test for test, shows_breakage in first.items() if shows_breakage}
        unclear = first.keys() - shown
        # The two kinds of run take turns, since a race depends on the load of the moment.
        for _ in range(CONTROL_RUNS):
            self.write([])
            control = self._run({test: [] for test in plan if is_among(test, unclear)})
            self.ruled_out |= unclear & control.keys()
            if not (unclear := unclear - control.keys()):
                break
            self.write(insertions)
            again = self._run(plan).keys()
            self.flaky |= unclear - again
            unclear &= again
        return shown | unclear

    def _run(self, plan: dict[str, list[int]]) -> dict[str, bool]:
        """Run these tests, each with the breakages of these numbers.

        Gives those that fail, and whether each shows the planted error.
        """
        (self._folder / "plan").write_text(json.dumps(plan))
        (failed := self._folder / "plan.failed").write_text("")
        if plan:
            output = self.pytest("-p", "selection_plan", "--continue-on-collection-errors")
            summary = output.strip().rpartition("\n")[2]
            print(output if failed.read_text() else f"    {summary}")
            if not ("passed" in summary or "skipped" in summary or failed.read_text()):
                raise SystemExit(f"The tests did not run:\n{output}")
        # Of a test's parameters, one that shows the error sorts last.
        return dict(sorted(map(json.loads, failed.read_text().splitlines())))


def is_among(test: str, ids: set[str]) -> bool:
    """Whether they name the test, its class, its file or a folder above it."""
    folders = (folder.as_posix() for folder in Path(test.partition("::")[0]).parents)
    return not ids.isdisjoint([*accumulate(test.split("::"), "{}::{}".format), *folders])


def left_out(index: Index, tests: set[str]) -> set[str]:
    chosen = {one.rstrip("/") for one in index.diff_impact(limit=None).selection}
    return {test for test in tests if not is_among(test, chosen)}


def check(copy: Copy, options: argparse.Namespace) -> bool:
    if options.data is None:
        copy.pytest("--cov=.", "--cov-context=test", "--cov-report=")
    observed = Index(copy.root, database=copy.root.with_name("observed.db"))
    static = Index(copy.root, database=copy.root.with_name("static.db"))
    observed.coverage(options.data)
    listed = copy.pytest("--collect-only").splitlines()
    suite = {line.partition("[")[0] for line in listed if "::" in line and " " not in line[:1]}
    plan: dict[str, list[int]] = {}
    planted, missed = [], set()
    skipped = {"with the data": 0, "without": 0}
    for number, one in enumerate(
        list(breakages(observed, options.count, random.Random(options.seed)))
    ):
        copy.write(one.earlier)
        copy.commit()
        copy.write(edits := [*one.earlier, one.breaking])
        new = ((path, text.partition("(")[0].split()) for path, _, text in one.earlier)
        tests = suite | {f"{path}::{words[1]}" for path, words in new if "test_new" in words[-1]}
        with_data, without = left_out(observed, tests), left_out(static, tests)
        skipped["with the data"] += len(with_data)
        skipped["without"] += len(without)
        print(f"{one.label}: {len(with_data)} left out with the data, {len(without)} without")
        own = {test: [number] for test in with_data | without}
        for test in own:
            plan.setdefault(test, []).append(number)
        planted += [
            (
                path,
                line,
                text.replace("GUARD", f"{number} in BROKEN").replace("NUMBER", str(number)),
            )
            for path, line, text in edits
        ]
        for test in sorted(() if options.together else copy.failures(edits, own)):
            # A whole file that fails to import matters if a test of it was left out.
            for kind, others in ("with the data", with_data), ("without", without):
                if any(is_among(other, {test}) for other in others):
                    missed.add(f"{test} {kind}, for {one.label}")
    if options.together:
        missed = {f"{test}, for one of {plan.get(test)}" for test in copy.failures(planted, plan)}
    print(f"{options.count} functions broken, {len(suite)} tests.")
    for kind, total in skipped.items():
        print(f"Selected {kind}: {100 - 100 * total / options.count / len(suite):.1f}%")
    for title, listing in (
        ("Failed, but not every time", copy.flaky),
        ("Ruled out, as they fail with nothing broken", copy.ruled_out),
        ("Failed, but not selected", missed),
    ):
        print(f"{title}: {len(listing)}", *sorted(listing), sep="\n  ")
    return not missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", type=Path)
    parser.add_argument("--python", default=sys.executable, help="one that can run its tests")
    parser.add_argument("--data", type=Path, help="its coverage data; recorded anew by default")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--together", action="store_true")
    options = parser.parse_args()
    python = os.path.abspath(options.python)
    os.environ["VIRTUAL_ENV"] = str(Path(python).parent.parent)  # For the index to read.
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not check(Copy(options.project, Path(folder).resolve(), python), options))


if __name__ == "__main__":
    main()
