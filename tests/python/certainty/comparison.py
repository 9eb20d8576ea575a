"""Compare the `certain` edges of indexed programs with what runs."""

from collections import Counter, defaultdict
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.python.certainty.generator import generate
from tests.python.certainty.tracer import OUTCOMES, Trace
from tests.sync.support import Workspace

BATCH = 100
CERTAIN_EDGES = """
    SELECT path, end_line, end_col, syntax, name, callee_chunk_id FROM call_edges
    WHERE confidence = 'certain' AND syntax IN ('call', 'property', 'operator')
    ORDER BY path, end_line, end_col
"""


class Edge(NamedTuple):
    site: tuple
    syntax: str
    name: str
    callee: tuple


class Fault(NamedTuple):
    edge: Edge
    ran: list


def certain_edges(workspace):
    """By the folder of their program."""
    edges = defaultdict(list)
    for path, line, column, syntax, name, chunk_id in workspace.rows(CERTAIN_EDGES):
        callee_path, lines, _, qualified_name = chunk_id.split(":")
        callee = Path(callee_path).name, int(lines.split("-")[0]), qualified_name.split(".")[-1]
        folder, file = path.split("/")
        edges[folder].append(Edge((file, line, column), syntax, name, callee))
    return edges


def index(workspace, programs):
    """Index each program as a project of its own, in the folder that is its key."""
    for folder, files in programs.items():
        workspace.write(f"{folder}/pyproject.toml", f'[project]\nname = "{folder}"\n')
        for path, source in files.items():
            workspace.write(f"{folder}/{path}", source)
    workspace.update()
    return certain_edges(workspace)


def compare(edges, trace):
    """How many of the edges' sites ran, and a fault for each edge that some run contradicts."""
    exercised, faults = 0, []
    for edge in edges:
        calls = (trace.written if edge.syntax == "call" else trace.implicit).get(edge.site, ())
        exercised += bool(calls)
        if others := [sorted(reached) for reached in calls if edge.callee not in reached]:
            faults.append(Fault(edge, min(others)))
    return exercised, faults


def hunt(seeds, without=()):
    """The totals, and (seed, program, first fault) for each failure, the smallest first."""
    totals, failures, seeds = Counter(), [], iter(seeds)
    while batch := {seed: generate(seed, without) for seed in islice(seeds, BATCH)}:
        with TemporaryDirectory() as root, closing(Workspace(Path(root))) as workspace:
            edges = index(workspace, {f"p{seed}": files for seed, files in batch.items()})
            indexed = workspace.rows("SELECT path FROM files WHERE status = 'indexed'")
        totals["files not indexed"] += sum(map(len, batch.values())) - len(indexed)
        for seed, files in batch.items():
            trace = Trace(files)
            exercised, faults = compare(edges[f"p{seed}"], trace)
            totals.update({"programs": 1, "runs": len(OUTCOMES), "finished runs": trace.finished})
            totals.update({"certain edges": len(edges[f"p{seed}"]), "exercised": exercised})
            totals.update({"wrong edges": len(faults), "failing programs": int(bool(faults))})
            failures += [(seed, files, fault) for fault in faults[:1]]
    return totals, sorted(failures, key=lambda failure: sum(map(len, failure[1].values())))
