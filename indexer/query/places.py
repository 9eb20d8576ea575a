"""Help a reader to find the places of an answer, where an editor numbers lines otherwise."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass

from indexer.query.answers import Answer, Rows
from indexer.query.snapshot import Snapshot

# The fields of an answer's records that name a place.
_PLACES = (("path", "line"), ("path", "start_line"), ("callee_path", "callee_line"))


def note_places(snapshot: Snapshot, answer: Answer) -> None:
    if isinstance(answer, Rows):  # It names no places, and can be huge.
        return
    lines: dict[str, set[int]] = {}
    for path, line in _places(answer):
        lines.setdefault(path, set()).add(line)
    note_lines(snapshot, lines)


def note_lines(snapshot: Snapshot, lines: Mapping[str, set[int]]) -> None:
    for path in sorted(lines):
        if remark := snapshot.conventions_at(path).explain_lines(path, lines[path]):
            snapshot.remark(remark)


def _places(value: object) -> Iterator[tuple[str, int]]:
    if isinstance(value, tuple):
        for item in value:
            yield from _places(item)
    elif is_dataclass(value):
        held = {field.name: getattr(value, field.name) for field in fields(value)}
        for path, line in _PLACES:
            if held.get(path) and held.get(line):
                yield held[path], held[line]
        yield from _places(tuple(held.values()))
