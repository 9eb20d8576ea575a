"""What a batch reports."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Update:
    """What one `update` or `rebuild` did. A rebuild counts every file as added."""

    added: list[str]
    changed: list[str]
    removed: list[str]
    resolved: list[str]  # The files whose calls were resolved again.
    problems: dict[str, str]  # Why a file of this batch was skipped or read only in part.
    files: int  # How many source files the workspace has.
    seconds: float
    notices: list[str] = field(default_factory=list)  # What else the user should be shown.
    started_from: str | None = None  # The other worktree whose index a first update began with.


def start_notice(neighbour: str) -> str:
    return f"Started from a copy of the index of {neighbour}."
