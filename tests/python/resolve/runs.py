"""Compare the marks of a case with what its program does. scripts/check_frameworks.py runs this."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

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
    """A template has no frames, and a limit is known to differ from the run."""
    running = (mark for mark in case.marks if mark.syntax in _RUNNING and not mark.is_limit)
    return [mark for mark in running if mark.path.endswith(".py")]


def failures(case, python):
    """A message for each mark that the run contradicts."""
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
    for mark in checkable(case):
        text = case.files[mark.path]
        for difference in _differences(mark, text, trace):
            written = text.splitlines()[mark.line - 1].strip()
            yield f"{mark.path}:{mark.line}: {written}\n    but {difference}"


def _differences(mark, text, trace):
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
    elif mark.syntax == "property" or mark.line not in defined:
        # What a framework goes on to run may lie within the workspace's own middleware or hooks.
        depth = 1 if mark.syntax == "property" else None
        line = [mark.path, mark.line]
        entries = [entry for entry in entries if any(s[:2] == line for s in entry[2][:depth])]
    if missing := expected - {target for target, _, _ in entries} - set(trace["silent"]):
        yield f"it never ran {sorted(missing)}"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
