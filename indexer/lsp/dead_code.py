"""Find a workspace's dead code in a child process.

That reads the whole graph. Here it would slow every request, and could not be broken off.
"""

import asyncio
import json
import subprocess
from collections import defaultdict

from indexer.api import Index
from indexer.children import start_python
from indexer.errors import IndexerError
from indexer.query.editing.answers import Finding


async def find_dead_code(index: Index) -> dict[str, list[Finding]]:
    """The findings by path. Cancelling this ends the child."""
    command = "entry-points", "--unused", "--json", "--limit=0", "--no-update"
    places = f"--workspace={index.root}", f"--db={index.database}"
    nothing, pipe = subprocess.DEVNULL, subprocess.PIPE
    child = start_python("indexer", *command, *places, stdin=nothing, stdout=pipe, stderr=pipe)
    try:
        output, complaints = await asyncio.to_thread(child.communicate)
    finally:
        child.kill()
    if child.returncode:
        raise IndexerError(f"Unused code is not marked. {complaints.decode(errors='replace')}")
    # Python may have printed as it started.
    answer, findings = json.loads(output.splitlines()[-1]), defaultdict(list)
    for key, kind in ("entry_points", "symbol"), ("constants", "variable"):
        for one in answer[key]:
            findings[one[kind]["path"]].append(Finding(one[kind]["qualified_name"], one["why"]))
    return dict(findings)
