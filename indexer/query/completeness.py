"""Decide what an answer could not see, and so whether it is complete.

A query tells this module what its answer rests on. Every answer then passes through `conclude`, so
text, JSON and MCP cannot disagree.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

from indexer.query.answers import Answer, Hidden
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.wording import count, some

A = TypeVar("A", bound=Answer)

_MAX_NAMED = 3
_USED = """
    SELECT 1 FROM resolutions r JOIN call_sites s ON s.id = r.site_id
    WHERE r.callee_id = ? AND s.caller_id <> r.callee_id LIMIT 1
"""


def conclude(snapshot: Snapshot, answer: A) -> A:
    """The answer with its notices, and with `complete` set."""
    _note_unread_files(snapshot, snapshot.families.asked)
    values = (getattr(answer, field.name) for field in fields(answer))
    hides = any(isinstance(value, Hidden) and value != Hidden() for value in values)
    complete = answer.complete and not hides and snapshot.remarks.issuperset(snapshot.notices)
    bound = {"lower_bound": not complete} if hasattr(answer, "lower_bound") else {}
    return replace(answer, notices=tuple(snapshot.notices), complete=complete, **bound)


def why_unknown(snapshot: Snapshot, pending: list[str]) -> list[str]:
    """Why the index may lack a symbol that the workspace has. `pending` is not indexed yet."""
    if pending:
        snapshot.notice(
            f"The index is stale: it is behind in {some(pending, _MAX_NAMED)}. "
            "Run `indexer update`."
        )
    rely_on_all_files(snapshot)
    _note_unread_files(snapshot, snapshot.families.asked or snapshot.languages)
    return snapshot.notices


def rely_on_files(snapshot: Snapshot, paths: Iterable[str]) -> None:
    """Say that the answer is only as good as the parse of these files."""
    snapshot.relied_on.update(paths)


def rely_on_all_files(snapshot: Snapshot) -> None:
    """Say that any file could add to the answer, as when it tells who calls something."""
    snapshot.relies_on_all = True


def rely_on_newer_tables(snapshot: Snapshot) -> bool:
    """Say that the answer needs triggers, variables or hooks. False if the index lacks them."""
    if not snapshot.has_newer_tables:
        snapshot.notice(
            "The index is from before routes and variables were stored. Run `indexer update`."
        )
    return snapshot.has_newer_tables


def note_unseen_callers(
    snapshot: Snapshot, asked: Iterable[Chunk], passed: Iterable[Chunk] = ()
) -> None:
    """Say which definitions can be called where the workspace has no call.

    Of those that a search only `passed`, it goes without saying that a runner calls the tests.
    """
    reasons: dict[str, str] = {}  # By label, as overloads and accessors are one symbol.
    for chunk, was_passed in chain(
        ((one, False) for one in asked), ((one, True) for one in passed)
    ):
        conventions = snapshot.conventions(chunk)
        why = conventions.unseen_caller(chunk)
        subject = chunk.qualified_name
        if conventions.is_loaded_by_name(chunk.path) and not snapshot.value(_USED, chunk.id):
            subject, why = chunk.path, "may be loaded by a computed name, or by outside code"
        if why and not (was_passed and chunk.is_test and conventions.is_run_by_tests(chunk)):
            reasons.setdefault(chunk.label, f"{subject} {why}")
            if len(reasons) > _MAX_NAMED:
                reasons[chunk.label] = "and more"
                break
    if reasons:
        snapshot.notice(
            f"Some calls may not be seen: {'; '.join(dict.fromkeys(reasons.values()))}."
        )


def note_unseen_users(snapshot: Snapshot, scopes: Iterable[Chunk]) -> None:
    """Say which classes have an outside base, which can use their variables unseen."""
    for scope in scopes:
        if scope.kind == "class" and (base := snapshot.conventions(scope).opaque_base(scope)):
            snapshot.notice(
                f"Some uses may not be seen: {scope.qualified_name} inherits from {base}, "
                "whose code may use its fields."
            )
            return


def note_lack_of_definition(snapshot: Snapshot, chunks: list[Chunk]) -> None:
    """A pure virtual function is meant to have none."""
    if chunks and all("declaration" in c.traits and "abstract" not in c.traits for c in chunks):
        snapshot.remark(
            f"{chunks[0].qualified_name} is only declared: the workspace has no definition of it "
            "in an indexed file."
        )


def note_lack_of_reads(snapshot: Snapshot, accesses: Iterable[str]) -> None:
    """A variable that is only assigned is most often one that a framework reads, as a setting."""
    if all(access in ("write", "import") for access in accesses):
        snapshot.notice(
            "No code in the workspace reads it by name. Outside code or a computed name still may."
        )


def note_stale_source(snapshot: Snapshot, content_hash: Callable[[Path, str], str]) -> None:
    """Ask once the source has been read, so that a save during the question is seen too."""
    if stale := stale_sources(snapshot, content_hash):
        snapshot.notice(
            f"The index is stale for {some(stale, _MAX_NAMED)}, so the wrong lines may be shown. "
            "Run `indexer update`."
        )


def stale_sources(snapshot: Snapshot, content_hash: Callable[[Path, str], str]) -> list[str]:
    """Of the files that the question has read, those that differ from the index."""
    return [
        path
        for path in sorted(snapshot.sources_read)
        if snapshot.root is not None
        and content_hash(snapshot.root, path)
        != snapshot.value("SELECT content_hash FROM files WHERE path = ?", path)
    ]


def _note_unread_files(snapshot: Snapshot, languages: Iterable[str]) -> None:
    """The answer is about these languages, and those of the files that it relies on."""
    if not (snapshot.relies_on_all or snapshot.relied_on):
        return
    rows = snapshot.rows(
        "SELECT path, is_test, language FROM files WHERE status IN ('partial', 'skipped')"
        " ORDER BY is_test, path"
    )
    # The files of the answer itself come first, and are all that a narrow question names.
    unread = [path for path, _, _ in rows if path in snapshot.relied_on]
    if snapshot.relies_on_all and rows:
        callers = snapshot.families.up_to(
            [*languages, *map(snapshot.language_at, snapshot.relied_on)]
        )
        unread += [
            path
            for path, is_test, language in rows
            if path not in snapshot.relied_on and (snapshot.tests or not is_test)
            if language in callers
        ]
    if unread:
        snapshot.notice(
            f"Code may be missing from {count(len(unread), 'file')} that could not be read in "
            f"full: {some(unread, _MAX_NAMED)}. See `indexer status`."
        )
