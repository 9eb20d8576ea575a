"""Values that refer into a table are compared by shape, in every field."""

import pytest
from msgspec import Struct

from indexer.incremental.shapes import ABSENT, Comparison, Number, Ref


class Leaf(Struct):
    name: str
    size: Number = 0


class Twig(Struct):
    name: str
    size: Number = 0


class Branch(Struct):
    parts: tuple[Ref, ...] = ()
    named: tuple[tuple[str, Ref], ...] = ()
    last: Ref = ABSENT


OLD = [Leaf("a"), Leaf("b"), Leaf("a"), Branch(last=3)]
NEW = [Branch(last=0), Leaf("b"), Leaf("a"), Leaf("a"), Leaf("a", 1), Twig("a")]


@pytest.mark.parametrize(
    ("old", "new", "is_alike"),
    [
        pytest.param(Branch((0, 1)), Branch((2, 1)), True, id="renumbered"),
        pytest.param(Branch(last=3), Branch(last=0), True, id="a cycle"),
        pytest.param(Branch(named=(("x", 0),)), Branch(named=(("x", 3),)), True, id="named"),
        pytest.param(Branch((0,)), Branch((0,)), False, id="one number for another node"),
        pytest.param(Branch((0, 1)), Branch((1, 2)), False, id="reordered"),
        pytest.param(Branch((0,)), Branch((2, 2)), False, id="longer"),
        pytest.param(Branch((0,)), Branch((4,)), False, id="another number"),
        pytest.param(Branch((0,)), Branch((5,)), False, id="another type"),
        pytest.param(Branch((0,)), Branch(last=2), False, id="another field"),
        pytest.param(Branch(last=0), Branch(), False, id="absent"),
        pytest.param(Branch(named=(("x", 0),)), Branch(named=(("y", 2),)), False, id="renamed"),
        pytest.param(Branch((0, 0)), Branch((2, 3)), False, id="no longer shared"),
        pytest.param(Branch((0, 2)), Branch((2, 2)), False, id="newly shared"),
    ],
)
def test_values_are_alike_if_only_their_numbering_differs(old, new, is_alike):
    assert Comparison(OLD, NEW).are_alike(old, new) == is_alike


class Vague(Struct):
    target: int


class Hidden(Struct):
    targets: dict[str, Ref]


class Optional(Struct):
    target: int | None


@pytest.mark.parametrize("value", [Vague(0), Hidden({}), Optional(0)], ids=repr)
def test_a_field_that_would_be_compared_wrongly_is_refused(value):
    with pytest.raises(TypeError, match=r"Ref"):
        Comparison(OLD, NEW).are_alike(value, value)
