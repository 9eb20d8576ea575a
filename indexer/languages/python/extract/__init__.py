"""Turn one file's bytes into Facts.

Invariant: nothing here sees a path or a database, and nothing runs the source.

`source` or `notebook` gives the text, `repair` parses it, and `module` walks the tree. A `Walk`
holds what is gathered: the `node_table`, the `scopes`, their `sites` and `variables`, and what
their `names` hold. The functions that `handlers` lists fill those, each for one kind of syntax.

A percentage in a comment is of the instructions that extraction takes, parsing included.
"""

from indexer.graph.rows import ChunkRow, VariableRow
from indexer.languages.interface import Extraction
from indexer.languages.python.extract.notebook import NotebookCell, code_cells, text_of
from indexer.languages.python.extract.source import UnreadableSource, decode, read_source
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.forms import SourceForm
from indexer.languages.recursion import deep_stack

__all__ = ["cells_in", "decode_source", "extract", "typed_source"]


def extract(data: bytes, form: SourceForm | None = "module") -> Extraction[Facts]:
    if form == "template":
        from indexer.languages.python.extract.templates import extract_template

        return extract_template(data)
    from indexer.languages.python.extract.repair import damage_report

    try:
        with deep_stack():
            if form == "notebook":
                (text, lost), warning = _read_notebook(data), None
            else:
                (text, warning), lost = read_source(data), []
            facts, chunks, variables = _read(text, lost)
    except UnreadableSource as error:
        return Extraction(None, problem=str(error))
    if form != "module":  # It can only be run.
        facts.scopes[MODULE].traits, chunks[0].traits = ("main",), "main"
    return Extraction(
        facts, chunks, "; ".join(filter(None, (warning, damage_report(lost)))) or None, variables
    )


def decode_source(data: bytes, form: SourceForm | None = "module") -> str:
    """The Python in a file, at the lines that its Facts give, with `\\n` for every line end."""
    if form != "notebook":
        return decode(data)[0]
    from indexer.languages.python.extract.magics import as_python

    return text_of(cell._replace(lines=as_python(cell.lines)) for cell in cells_in(data))


def typed_source(data: bytes, form: SourceForm | None) -> str:
    """As `decode_source`, but a notebook's magics stay as they were typed."""
    return text_of(cells_in(data)) if form == "notebook" else decode(data)[0]


def cells_in(data: bytes) -> list[NotebookCell]:
    """A notebook's code cells, or none if it cannot be read."""
    try:
        return code_cells(data)
    except UnreadableSource:
        return []


def _read(text: str, lost: list[int]) -> tuple[Facts, list[ChunkRow], list[VariableRow]]:
    """Read the text, and add to `lost` the lines of its syntax errors."""
    from indexer.languages.python.extract.module import walk_module
    from indexer.languages.python.extract.repair import parse_valid, repair

    source, tree = parse_valid(text)
    if not tree.root_node.has_error:
        walk = walk_module(source, tree)
        if not walk.saw_dangling_line:
            return walk.finish(), walk.scopes.chunks, walk.variables.rows
    source, tree, broken = repair(text)
    lost += broken
    walk = walk_module(source, tree)
    return walk.finish(), walk.scopes.chunks, walk.variables.rows


def _read_notebook(data: bytes) -> tuple[str, list[int]]:
    from indexer.languages.python.extract.magics import as_python
    from indexer.languages.python.extract.repair import repair_cell

    cells, lost = [], []
    for cell in code_cells(data):
        lines = as_python(cell.lines)
        lost += [cell.first_line + line - 1 for line in repair_cell(lines)]
        cells.append(cell._replace(lines=lines))
    return text_of(cells), lost
