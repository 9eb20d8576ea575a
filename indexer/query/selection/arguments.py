"""What to give a runner for it to run a selection."""

from indexer.query.selection.static import Selection
from indexer.query.snapshot import Snapshot
from indexer.query.wording import count, some


def runner_arguments(snapshot: Snapshot, selection: Selection) -> list[str]:
    """The tests' ids or labels, and in their place the files and folders that are whole."""
    whole = {path for one in selection.widened for path in one.paths}
    ids = {test.id for test in selection.tests}
    arguments, left_out = [], []
    for language in snapshot.languages if ids or whole else ():
        found = snapshot.conventions_of(language).runner_arguments(snapshot.runner, ids, whole)
        arguments += found.arguments
        left_out += found.left_out
        if found.stand_ins:
            snapshot.remark(
                f"More tests are selected: all in {some(list(found.stand_ins), 3)}, since "
                f"{snapshot.runner} may collect a file there differently if that is named."
            )
    if left_out:
        snapshot.remark(
            f"Not selected, as {snapshot.runner} does not collect them here: "
            f"{count(len(left_out), 'affected test')} ({some(sorted(left_out), 3)})."
        )
    return arguments
