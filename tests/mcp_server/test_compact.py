import json

import pytest

from indexer.mcp_server.compact import compact
from indexer.query.plain import plain
from tests.query.conftest import shop

__all__ = ["shop"]


def holds_the_same(short, full):
    """Whether an agent that follows the legend can read `full` from `short`."""
    if isinstance(full, dict) and "chunk_id" in full:
        return short == full["chunk_id"]
    if isinstance(full, dict):
        return short.keys() <= full.keys() and all(
            holds_the_same(short[key], value)
            if key in short
            else not (any(value.values()) if isinstance(value, dict) else value)
            for key, value in full.items()
        )
    if isinstance(full, list):
        items = [short["each"] | one for one in short["items"]] if "each" in short else short
        return all(holds_the_same(*pair) for pair in zip(items, full, strict=True))
    return short == full


@pytest.mark.parametrize(
    ("question", "arguments"),
    [
        ("connections", ["Cart.total"]),
        ("callees", ["Cart"]),
        ("impact", ["round_price"]),
        ("overview", []),
        ("hierarchy", ["Job"]),
        ("entry_points", []),
        ("search", ["cart"]),
    ],
)
def test_nothing_is_lost_and_no_null_is_left(shop, question, arguments):
    answer = getattr(shop, question)(*arguments)
    assert holds_the_same(compact(answer), plain(answer))
    assert "null" not in json.dumps(compact(answer))


def test_what_could_be_misread_stays(shop):
    assert compact(shop.callers("Cart.total"))["complete"] is False
    assert compact(shop.sql("VALUES (NULL, 0), (NULL, 0), (NULL, '')"))["rows"] == [
        [None, 0],
        [None, 0],
        [None, ""],
    ]
