"""Turn one file's bytes into Facts.

Invariant: nothing here sees a path or a database, and nothing runs the source.
"""

from indexer.extract.notebook import Cell, code_cells, text_of
from indexer.extract.source import UnreadableSource, decode, read_source
from indexer.facts.model import MODULE, Facts
from indexer.facts.recursion import deep_stack
from indexer.forms import SourceForm

__all__ = ["cells_in", "decode_source", "extract", "typed_source"]


def extract(data: bytes, form: SourceForm | None = "module") -> Facts:
    """The Facts of a file. One that cannot be read is `skipped`, and says why."""
    from indexer.extract.repair import damage_report

    try:
        with deep_stack():
            if form == "notebook":
                (text, lost), warning = _read_notebook(data), None
            else:
                (text, warning), lost = read_source(data), []
            facts = _read(text, lost)
    except UnreadableSource as error:
        return Facts(status="skipped", detail=str(error))
    if form != "module":  # It can only be run.
        facts.scopes[MODULE].traits, facts.outline[0].traits = ("main",), "main"
    if warning or lost:
        details = warning, damage_report(lost)
        facts.status, facts.detail = "partial", "; ".join(filter(None, details))
    return facts


def decode_source(data: bytes, form: SourceForm | None = "module") -> str:
    """The Python in a file, at the lines that its Facts give, with `\\n` for every line end."""
    if form != "notebook":
        return decode(data)[0]
    from indexer.extract.magics import as_python

    return text_of(cell._replace(lines=as_python(cell.lines)) for cell in cells_in(data))


def typed_source(data: bytes, form: SourceForm | None) -> str:
    """As `decode_source`, but a notebook's magics stay as they were typed."""
    return text_of(cells_in(data)) if form == "notebook" else decode(data)[0]


def cells_in(data: bytes) -> list[Cell]:
    """A notebook's code cells, or none if it cannot be read."""
    try:
        return code_cells(data)
    except UnreadableSource:
        return []


def _read(text: str, lost: list[int]) -> Facts:
    """Read the text, and add to `lost` the lines of its syntax errors."""
    from indexer.extract.definitions import ModuleReader
    from indexer.extract.repair import parse_valid, repair

    source, tree = parse_valid(text)
    if not tree.root_node.has_error:
        reader = ModuleReader(source)
        facts = reader.read(tree)
        if not reader.saw_dangling_line:
            return facts
    source, tree, broken = repair(text)
    lost += broken
    return ModuleReader(source).read(tree)


def _read_notebook(data: bytes) -> tuple[str, list[int]]:
    from indexer.extract.magics import as_python
    from indexer.extract.repair import repair_cell

    cells, lost = [], []
    for cell in code_cells(data):
        lines = as_python(cell.lines)
        lost += [cell.first_line + line - 1 for line in repair_cell(lines)]
        cells.append(cell._replace(lines=lines))
    return text_of(cells), lost
