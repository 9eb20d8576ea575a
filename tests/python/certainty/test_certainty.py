"""No run of a random program contradicts a `certain` edge."""

import os

from tests.python.certainty.comparison import compare, hunt, index
from tests.python.certainty.shrinking import describe, shrink
from tests.python.certainty.tracer import Trace

# For a longer search: INDEXER_PROGRAMS=5000 INDEXER_SEED=7000 pytest tests/certainty
PROGRAMS = int(os.environ.get("INDEXER_PROGRAMS", 300))
SEED = int(os.environ.get("INDEXER_SEED", 0))

SOUND = """\
def first(): ...
def second(): ...
class Plain: ...
class Box:
    @property
    def size(self): ...
    @property
    def area(self): ...
def items(): yield
first()
Plain()
Box().size
items()
"""


def test_certain_edges_hold_in_random_programs():
    totals, failures = hunt(range(SEED, SEED + PROGRAMS))
    assert totals["files not indexed"] == 0
    assert totals["finished runs"] > 0.9 * totals["runs"]
    assert totals["exercised"] > 5 * PROGRAMS
    reports = [describe(seed, *shrink(files, fault)) for seed, files, fault in failures[:3]]
    assert not reports, "\n\n".join([str(dict(totals)), *reports])


def test_a_planted_wrong_edge_is_reported(workspace):
    """The index is of one program, and what runs differs from it on one line."""
    edges = index(workspace, {"program": {"sound.py": SOUND}})["program"]
    assert compare(edges, Trace({"sound.py": SOUND})) == (5, [])

    def wrong(old, new):
        _, faults = compare(edges, Trace({"sound.py": SOUND.replace(old, new)}))
        return [(fault.edge.name, [name for *_, name in fault.ran]) for fault in faults]

    sometimes = "def items(): yield", "first, items = (dir if input() else first), dir"
    assert wrong(*sometimes) == [("first", []), ("items", [])]
    assert wrong("class Plain: ...", "Plain = second") == [("Plain", ["second"])]
    assert wrong("class Plain: ...", "Plain = object") == [("Plain", [])]
    assert wrong("def second", "def first") == [("first", ["first"])]
    assert wrong("def area", "def size") == [("size", ["size"])]
