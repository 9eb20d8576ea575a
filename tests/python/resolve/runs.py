"""Compare the marks of a case with what its program does. scripts/check_frameworks.py runs this."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from indexer.languages.python.forms import is_template
from tests.python.resolve.suites import FRAMEWORKS, definitions, end_of_call, read_suite

_TRACER = Path(__file__).with_name("tracer.py")
_RUNNING = ("calls", "indirect", "property", "trigger")
_TIMEOUT = 300


def main(python, *suites):
    failed = 0
    for case in (case for suite in suites for case in read_suite(FRAMEWORKS / f"{suite}.txt")):
        found = list(failures(case, python))
        failed += bool(found)
        counted = f"{len(checkable(case))} of {len(case.marks)} marks compared"
        print(
            f"{'FAILED' if found else 'ok':6} {case.name}: {counted}", *found, sep="\n", flush=True
        )
    return int(failed > 0)


def checkable(case):
    """A limit is known to differ from the run."""
    marks = (mark for mark in case.marks if not mark.is_limit)
    return [mark for mark in marks if mark.syntax in _RUNNING or _is_of_template(mark)]


def _is_of_template(mark):
    return any(is_template(one.partition(":")[0]) for one in (mark.path, *mark.targets))


def failures(case, python):
    """A message for each mark that the run contradicts, and for each unmarked use in a template."""
    with TemporaryDirectory() as folder:
        root, output = Path(folder, "case"), Path(folder, "trace.json")
        for path, text in case.files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        run = subprocess.run(
            [python, _TRACER, output], cwd=root, capture_output=True, text=True, timeout=_TIMEOUT
        )
        if not output.exists():
            yield f"main.py did not reach its end:\n{run.stderr[-3000:]}"
            return
        trace = json.loads(output.read_text())
    found = [
        (mark.path, mark.line, difference)
        for mark in checkable(case)
        for difference in _differences(mark, case.files[mark.path], trace)
    ]
    for path, line, difference in (*found, *_unmarked(case, trace)):
        written = case.files[path].splitlines()[line - 1].strip()
        yield f"{path}:{line}: {written}\n    but {difference}"


def _unmarked(case, trace):
    """A template that a `reference` names is rendered by its framework, at some other line."""
    named = {one for mark in case.marks if mark.syntax == "reference" for one in mark.targets}
    marked = {
        (mark.path, mark.line, target)
        for mark in case.marks
        if mark.syntax != "reference"
        for target in (*mark.targets, *mark.columns.get("possible", ()))
    }
    for path, line, target in trace["uses"]:
        if (path, line, target) not in marked and not (target in named and "<module>" in target):
            yield path, line, f"it ran {target}, which has no mark"


def _differences(mark, text, trace):
    if is_template(mark.path):
        yield from _template_differences(mark, trace)
        return
    defined = definitions(text)

    def with_paths(names):
        own = {*defined.values(), *(name for name in names if "<" in name)}
        return {n if ":" in n else f"{mark.path if n in own else 'zoo.py'}:{n}" for n in names}

    if mark.syntax == "trigger":
        expected = with_paths({defined[mark.line]} if mark.targets else ())
    else:
        expected = with_paths(mark.targets)
    entries = trace["entries"]
    if mark.syntax == "calls":
        site = [mark.path, mark.line, end_of_call(mark, text)]
        entries = [entry for entry in entries if entry[2][:1] == [site]]
        allowed = expected | with_paths(mark.columns.get("possible", ()))
        if others := {target for target, is_direct, _ in entries if is_direct} - allowed:
            yield f"it also ran {sorted(others)}"
    elif mark.syntax == "property" or (mark.syntax != "reference" and mark.line not in defined):
        # What a framework goes on to run may lie within the workspace's own middleware or hooks.
        depth = 1 if mark.syntax == "property" else None
        line = [mark.path, mark.line]
        entries = [entry for entry in entries if any(s[:2] == line for s in entry[2][:depth])]
    if missing := expected - {target for target, _, _ in entries} - set(trace["silent"]):
        yield f"it never ran {sorted(missing)}"


def _template_differences(mark, trace):
    ran = {target for path, line, target in trace["uses"] if (path, line) == (mark.path, mark.line)}
    if f"{mark.path}:<module>" not in {target for target, _, _ in trace["entries"]}:
        yield "its template was never rendered"
    elif mark.syntax != "reference" and (missing := mark.targets - ran):
        yield f"it never ran {sorted(missing)}"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
