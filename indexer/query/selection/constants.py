"""Where another value for a module's variable makes a difference."""

from collections.abc import Iterator

from indexer.languages.edits import Place
from indexer.query.snapshot import Snapshot
from indexer.query.variables import StoredVariable, Use, assigned_from, uses_of


def final_reads(snapshot: Snapshot, variable: StoredVariable) -> Iterator[tuple[int, int]]:
    """The reads of it and of the variables made from it, each a chunk's id and a line.

    A read that only makes another variable cannot fail an import, so it is left out, unless what
    reads that other one is not seen.
    """
    found = [variable]
    for one in found:
        for use in _reads(snapshot, one):
            user = snapshot.chunk(use.user_id)
            edits = snapshot.conventions(user).edits
            if user.kind == "module" and edits.only_passes_on(Place(use.path, use.line)):
                made = assigned_from(snapshot, use)
                found += [other for other in made if other not in found]
                if one not in made and all(_reads(snapshot, other) for other in made):
                    continue
            yield use.user_id, use.line


def _reads(snapshot: Snapshot, variable: StoredVariable) -> list[Use]:
    return [use for use in uses_of(snapshot, [variable]) if use.access in ("read", "call")]
