"""Give a notebook's lines as someone in Jupyter finds them: by cell."""

from collections.abc import Collection

from indexer.languages.conventions import Line


def listing(notebook: bytes) -> list[Line]:
    """The code cells, each under a heading."""
    from indexer.languages.python.extract import cells_in

    lines = []
    for cell in cells_in(notebook):
        lines.append(Line(cell.first_line, f"# %% cell {cell.number}, line {cell.first_line}"))
        lines += map(Line._make, enumerate(cell.lines, cell.first_line))
    return lines


def explain_lines(path: str, notebook: bytes, lines: Collection[int]) -> str | None:
    from indexer.languages.python.extract import cells_in

    found = [
        f"{line} is line {line - cell.first_line + 1} of cell {cell.number}"
        for cell in cells_in(notebook)
        for line in range(cell.first_line, cell.first_line + len(cell.lines))
        if line in lines
    ]
    return f"{path}:{'; '.join(found)}." if found else None
