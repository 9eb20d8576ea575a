"""Give the places of an answer as someone in Jupyter finds them: by cell."""

from collections.abc import Iterator
from dataclasses import is_dataclass

from indexer.languages.python.forms import NOTEBOOK_SUFFIX, form_of
from indexer.query.answers import Answer
from indexer.query.snapshot import Snapshot

# The fields of an answer's records that name a place.
_PLACES = (("path", "line"), ("path", "start_line"), ("callee_path", "callee_line"))


def note_cells(snapshot: Snapshot, answer: Answer) -> None:
    if not snapshot.value("SELECT 1 FROM files WHERE path GLOB ?", f"*{NOTEBOOK_SUFFIX}"):
        return
    from indexer.query.sources import read_cells

    lines: dict[str, set[int]] = {}
    for path, line in _places(answer):
        if form_of(path) == "notebook":
            lines.setdefault(path, set()).add(line)
    for path in sorted(lines):
        found = [
            f"{line} is line {line - cell.first_line + 1} of cell {cell.number}"
            for cell in read_cells(snapshot.root, path)
            for line in range(cell.first_line, cell.first_line + len(cell.lines))
            if line in lines[path]
        ]
        if found:
            snapshot.remark(f"{path}:{'; '.join(found)}.")


def _places(value: object) -> Iterator[tuple[str, int]]:
    if isinstance(value, tuple):
        for item in value:
            yield from _places(item)
    elif is_dataclass(value):
        fields = vars(value)
        for path, line in _PLACES:
            if fields.get(path) and fields.get(line):
                yield fields[path], fields[line]
        yield from _places(tuple(fields.values()))
