"""Cut a failing program down to what its fault needs, and describe it."""

import ast
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.python.certainty.comparison import compare, index
from tests.python.certainty.tracer import Trace
from tests.sync.support import Workspace

BLOCKS = ("body", "orelse", "finalbody")


def cuts(node):
    """Change the tree in one way after another, and undo each change unless sent True."""
    if getattr(node, "name", "") == "wrapping":  # cut short, it would replace what it decorates
        return
    for field in BLOCKS:
        block = getattr(node, field, None)
        for position in reversed(range(len(block) if isinstance(block, list) else 0)):
            statement, before = block[position], block[:]
            if isinstance(statement, ast.Pass) and len(block) == 1 and field == "body":
                continue
            is_compound = isinstance(statement, ast.If | ast.For | ast.While | ast.With | ast.Try)
            for replacement in [[], statement.body] if is_compound else [[]]:
                block[position : position + 1] = replacement
                block += [ast.Pass()] if not block and field == "body" else []
                if (yield):
                    break
                block[:] = before
            else:
                yield from cuts(statement)
    for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield from cuts(clause)


def shrink(files, fault):
    """Delete statements for as long as an edge of the same name and callee stays wrong."""
    with TemporaryDirectory() as root, closing(Workspace(Path(root))) as workspace:

        def fault_in(candidate):
            try:
                trace = Trace(candidate)
            except SyntaxError:  # such as a `break` that has lost its loop
                return None
            _, faults = compare(index(workspace, {"program": candidate})["program"], trace)
            wanted = fault.edge.name, fault.edge.callee[2]
            return next((f for f in faults if (f.edge.name, f.edge.callee[2]) == wanted), None)

        before = None
        while files != before:
            before = files
            for path in reversed(before):
                tree, found = ast.parse(files[path]), None
                changes = cuts(tree)
                while advance(changes, found):
                    candidate = files | {path: ast.unparse(tree) + "\n"}
                    if found := fault_in(candidate):
                        files, fault = candidate, found
    return files, fault


def advance(changes, keep):
    try:
        changes.send(keep)
    except StopIteration:
        return False
    return True


def describe(seed, files, fault):
    path, line, column = fault.edge.site
    claimed, *ran = ("{2} ({0}:{1})".format(*each) for each in (fault.edge.callee, *fault.ran))
    lines = [
        f"Seed {seed}: the {fault.edge.syntax} that ends at {path}:{line}:{column} is certain to "
        f"reach {claimed}, but ran {', '.join(ran) or 'no workspace code'}."
    ]
    for name, source in files.items():
        lines.append(f"  # {name}")
        for number, text in enumerate(source.splitlines(), 1):
            mark = "  # <- wrong" * ((name, number) == (path, line))
            lines += [f"  {number:3} {text}{mark}"] if text else []
    return "\n".join(lines)
