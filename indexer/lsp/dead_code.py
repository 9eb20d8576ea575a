"""Find a workspace's dead code in a child process, which runs this same module."""

import os
import sys
from collections import defaultdict

from indexer.api import Index
from indexer.api.apart import ChildFailed, answer_parent, ask_child
from indexer.errors import IndexerError
from indexer.lsp.errors import describe
from indexer.query.editing.answers import Finding

_LOW_PRIORITY = 10


async def find_dead_code(index: Index) -> dict[str, list[Finding]]:
    """The findings by path. Cancelling this ends the child."""
    try:
        answer = await ask_child("indexer.lsp.dead_code", str(index.root), str(index.database))
    except ChildFailed as cause:
        answer = str(cause)
    if isinstance(answer, str):
        raise IndexerError(f"Unused code is not marked: {answer}")
    return {path: [Finding(*one) for one in own] for path, own in answer.items()}


def _findings(index: Index) -> dict[str, list[Finding]]:
    answer, findings = index.entry_points(category="unused", limit=None), defaultdict(list)
    for one in answer.entry_points:
        findings[one.symbol.path].append(Finding(one.symbol.qualified_name, one.why))
    for constant in answer.constants:
        variable = constant.variable
        findings[variable.path].append(Finding(variable.qualified_name, constant.why))
    return findings


def _findings_or_failure(root: str, database: str) -> dict[str, list[Finding]] | str:
    if sys.platform != "win32":
        os.nice(_LOW_PRIORITY)
    try:
        return _findings(Index(root, database=database, auto_update=False))
    except Exception as error:
        return describe(error)


if __name__ == "__main__":
    answer_parent(_findings_or_failure)
