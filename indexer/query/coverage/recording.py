"""Credit the lines in coverage.py's data to tests and definitions."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import reduce
from operator import or_
from pathlib import Path

from indexer.languages.conventions import Chunk, Test
from indexer.languages.outline import Outline
from indexer.query.coverage.contexts import Context, function_of, match_contexts
from indexer.query.coverage.data import HOW_TO_RECORD, Data, read_data, uncombined
from indexer.query.coverage.outlines import Outlines
from indexer.query.coverage.paths import match_paths
from indexer.query.errors import QueryError
from indexer.query.selection.static import all_tests
from indexer.query.snapshot import Snapshot
from indexer.query.wording import count, some
from indexer.store.observed import Record
from indexer.store.rows import ObservedDefinition, ObservedFile, ObservedRecord, ObservedTest

Lines = dict[str, int]  # By context.

# Among so many tests, some two share a line unless the tracer reports each line only once.
_SURE_TO_OVERLAP = 20


def record_of(snapshot: Snapshot, root: Path, source: Path) -> Record:
    data, files = read_data(source), Outlines(snapshot)
    _refuse_partial(source, data)
    measured = _by_own_path(data, files, root, source)
    tests = all_tests(snapshot)
    names = {name for lines in measured.values() for name in lines}
    contexts = match_contexts(snapshot, names, tests)
    _refuse_without_tests(source, names, contexts, measured)
    outlines = {path: files.of(path) for path in files.modules}
    measured = {path: lines for path, lines in measured.items() if outlines[path].code}
    _refuse_outdated(snapshot, root, source, data, measured, outlines)

    seen = sorted({test.id: test for one in contexts.values() for test in one.tests}.items())
    positions = {test_id: position for position, (test_id, _) in enumerate(seen)}
    bits = {name: sum(1 << positions[t.id] for t in one.tests) for name, one in contexts.items()}
    whole = _whole_tests(tests, contexts, outlines)
    written_at = datetime.fromtimestamp(data.written_at, UTC).isoformat(timespec="seconds")
    return Record(
        ObservedRecord(os.fsencode(source.absolute()).decode(errors="replace"), written_at),
        [
            ObservedTest(position, test.id, test.path, bool(test.starts), test.id in whole)
            for position, (_, test) in enumerate(seen)
        ],
        [
            ObservedFile(path, files.hashes[path], path in measured, json.dumps(outline.bindings))
            for path, outline in outlines.items()
        ],
        [
            row
            for path, outline in outlines.items()
            for row in _definitions(files, path, outline, measured.get(path, {}), contexts, bits)
        ],
    )


def _by_own_path(data: Data, files: Outlines, root: Path, source: Path) -> dict[str, Lines]:
    """The files of the workspace in which anything ran."""
    found: dict[str, Lines] = defaultdict(lambda: defaultdict(int))
    paths = match_paths(data.lines, files.modules.values(), root, source.absolute().parent)
    for original, path in paths.items():
        for context, lines in data.lines[original].items():
            if lines:
                found[path][context] |= lines
    if not found:
        examples = f" It has {some(sorted(data.lines), 2)}." if data.lines else ""
        raise QueryError(
            f"{source} holds no run of any file of {root}.{examples} "
            f"Record this workspace's tests: {HOW_TO_RECORD}."
        )
    return found


def _refuse_partial(source: Path, data: Data) -> None:
    parts = [one for one in uncombined(source) if _modified(one) > data.written_at]
    if parts:
        raise QueryError(
            f"{source} is older than {count(len(parts), 'file')} of parallel runs beside it. "
            "Run `coverage combine` first."
        )


def _refuse_without_tests(
    source: Path, names: set[str], contexts: dict[str, Context], measured: dict[str, Lines]
) -> None:
    if not contexts:
        others = sorted(filter(None, names))
        lack = f"contexts ({some(others, 2)}) name no test here" if others else "has no contexts"
        raise QueryError(
            f"{source} does not say which test ran what: {'its' if others else 'it'} {lack}. "
            f"Record it with {HOW_TO_RECORD}, or set `dynamic_context = test_function`."
        )
    if len({one.tests for one in contexts.values()}) >= _SURE_TO_OVERLAP and all(
        sum(lines.values()) == reduce(or_, lines.values()) for lines in measured.values()
    ):
        raise QueryError(
            f"{source} credits each line to only the first test that ran it, as coverage.py's "
            "sysmon core does. Record it again with COVERAGE_CORE=ctrace in the environment."
        )


def _refuse_outdated(
    snapshot: Snapshot,
    root: Path,
    source: Path,
    data: Data,
    measured: dict[str, Lines],
    outlines: dict[str, Outline],
) -> None:
    """The data holds no source, so only its lines and its age can show that the source differs."""
    advice = f"Record it again ({HOW_TO_RECORD}), or import it at the commit that was measured"
    if moved := [path for path in sorted(measured) if not _fits(measured[path], outlines[path])]:
        raise QueryError(
            f"{source} is older than the source, or from another version: its lines do not fit "
            f"{some(moved, 3)}. {advice}."
        )
    newer = [path for path in sorted(outlines) if _modified(root / path) > data.written_at]
    if len(newer) == len(outlines) > 1:
        snapshot.remark(
            f"Every file is newer than {source}, as in a fresh checkout. Its lines fit, so it is "
            "taken to be of this very source. If it is of another commit, import it there."
        )
    elif newer:
        raise QueryError(
            f"{source} is older than the source: {some(newer, 3)} changed after it was written. "
            f"{advice}. If the source is as it was then, `touch` the data."
        )


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _fits(by_context: Lines, outline: Outline) -> bool:
    """Whether only code ran, and no import passed a definition without making it."""
    ran = reduce(or_, by_context.values())
    made = [bool(ran & header) for header in outline.headers]
    return not ran & ~outline.code and made == sorted(made, reverse=True)


def _whole_tests(
    tests: list[Test], contexts: dict[str, Context], outlines: dict[str, Outline]
) -> set[str]:
    """The ids of the tests that ran in all their cases, as far as can be told."""
    begun: dict[str, set[str | None]] = defaultdict(set)
    run: dict[str, set[str | None]] = defaultdict(set)
    for context in contexts.values():
        if len(context.tests) == 1:
            begun[context.tests[0].id].add(context.case)
            run[context.tests[0].id].update([] if context.is_setup else [context.case])
    seen = {test.id for context in contexts.values() for test in context.tests}
    partly_run = {test.path for test in tests if test.id not in seen}
    whole = set()
    for test in tests:
        cases, function = run[test.id], function_of(test)
        written = outlines[function.path].parts[function.id].cases if function else 0
        if not cases or cases != begun[test.id]:
            continue
        if written and None not in cases:
            is_whole = len(cases) >= written
        else:  # Its cases cannot be counted, so they are trusted if no test near it was left out.
            is_whole = not (written or any(cases)) or test.path not in partly_run
        whole.update([test.id] if is_whole else [])
    return whole


def _definitions(
    files: Outlines,
    path: str,
    outline: Outline,
    by_context: Lines,
    contexts: dict[str, Context],
    bits: dict[str, int],
) -> Iterator[ObservedDefinition]:
    def contexts_of(chunk: Chunk) -> set[str]:
        own = outline.parts[chunk.id].lines
        return {name for name, lines in by_context.items() if lines & own}

    module = files.modules[path]
    headers = reduce(or_, outline.headers, 0)
    importing = contexts_of(module) or {n for n, lines in by_context.items() if lines & headers}
    for chunk in files.chunks[path]:
        part = outline.parts[chunk.id]
        ran = importing if chunk is module else contexts_of(chunk)
        if chunk is not module and not part.is_exact:
            # `def f(): return 1` also runs on import.
            ran = ran - importing - {""} if importing else set()
        tests = reduce(or_, (bits.get(name, 0) for name in ran), 0)
        # A test's setup may fill what the test itself then uses.
        filling = {_case(contexts, name) for name in ran if by_context[name] & part.fills}
        hits = (name for name in ran if part.sharing and _case(contexts, name) not in filling)
        served = reduce(or_, (bits.get(name, 0) for name in hits), 0)
        yield ObservedDefinition(
            *files.key(chunk),
            header=part.header,
            body=part.body,
            sharing=part.sharing,
            # If the import was not seen, measuring began late, as it does for a pytest plugin.
            is_measured=part.is_exact and bool(importing),
            ran=bool(ran),
            ran_outside=not ran <= contexts.keys(),
            ran_in_setup=any(contexts[name].is_setup for name in ran if name in contexts),
            tests=_packed(tests),
            served=_packed(served),
        )


def _case(contexts: dict[str, Context], name: str) -> Context | None:
    return contexts[name]._replace(is_setup=False) if name in contexts else None


def _packed(bits: int) -> bytes:
    return bits.to_bytes((bits.bit_length() + 7) // 8, "little")
