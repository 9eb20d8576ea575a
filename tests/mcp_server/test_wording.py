import inspect

import pytest

from indexer.mcp_server.replies import Replies
from indexer.mcp_server.tools import Tools
from indexer.mcp_server.wording import Wording

KNOWN = {tool.__name__: inspect.signature(tool).parameters for tool in Tools(None, Replies()).all()}


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Add --min-confidence possible.", 'Add `min_confidence="possible"`.'),
        ("Hidden (`--min-confidence possible`).", 'Hidden (`min_confidence="possible"`).'),
        ("Use --depth 2, --limit or --no-tests", "Use `depth=2`, `limit` or `tests=false`"),
        ("--references lists them.", "`references=true` (of `list_calls`) lists them."),
        ("Give --in CALLER.", 'Give `caller="CALLER"` (of `find_definition`).'),
        ("`indexer callers a.f --unresolved`", '`list_calls(symbol="a.f", unresolved=true)`'),
        ("`indexer callees f`", '`list_calls(symbol="f", direction="callees")`'),
        ("`indexer path a b --json`", '`find_path(start="a", end="b")`'),
        ("`indexer search gift cart`", '`search_symbols(words="gift cart")`'),
        ("`indexer entry-points --unused`", '`find_entry_points(category="unused")`'),
        ("Try `indexer show`.", "Try `show_symbol`."),
        ("Run `indexer rebuild --db x`.", "Run `indexer rebuild --db x` in a shell."),
        ("Name another with --db.", "Name another with the server's `--db` option."),
    ],
)
def test_commands_and_flags_become_tools_and_arguments(message, reworded):
    assert Wording(KNOWN, "find_connections", [])(message) == reworded


@pytest.mark.parametrize(
    "message",
    [
        "See `git fetch --depth 5 origin`.",
        "It failed.\ngit says: try --depth 1",
        "Cannot read a--limit.py, x/--limit or --limit.py.",
        "'--depth' is not a commit.",
        "Nothing is named --offset.",
        "There is no --colour.",
    ],
)
def test_other_text_is_kept(message):
    assert Wording(KNOWN, "find_connections", ["--offset", 3])(message) == message
