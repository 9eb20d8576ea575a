"""What the name at a cursor stands for."""

import re
from typing import NamedTuple

from indexer.query.edges import Edge, edges_where, is_sure
from indexer.query.editing.answers import Cursor
from indexer.query.editing.texts import Texts
from indexer.query.sites import sites_between
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.variables import StoredVariable, variables_where
from indexer.query.wording import some
from indexer.vocabulary import Confidence


class Meaning(NamedTuple):
    """If it is empty, a notice says why."""

    defined: Chunk | None = None  # The definition whose own name it is.
    edges: tuple[Edge, ...] = ()  # Those of the sites that start there, the surest first.
    variables: tuple[StoredVariable, ...] = ()

    def named(self, snapshot: Snapshot) -> dict[Chunk, Confidence]:
        """The definitions as the code names them: a class, and not its constructor."""
        if self.defined:
            return {self.defined: "certain"}
        found: dict[Chunk, Confidence] = {}
        for edge in self.likely(snapshot):
            chunk = snapshot.chunk(edge.via_id or edge.callee_id or 0)
            found.setdefault(chunk, edge.confidence or "possible")
        return found

    def likely(self, snapshot: Snapshot) -> list[Edge]:
        """The candidates that are sure enough, or else the guesses."""
        candidates = [edge for edge in self.edges if edge.callee_id]
        return [edge for edge in candidates if is_sure(snapshot, edge)] or candidates


def meaning_at(snapshot: Snapshot, texts: Texts, cursor: Cursor) -> Meaning:
    path = cursor.path
    if not snapshot.value("SELECT 1 FROM files WHERE path = ? AND status != 'skipped'", path):
        snapshot.notice(f"{path} is not in the index. Save it, or see `indexer status`.")
        return Meaning()
    if (place := texts.saved_place(cursor)) is None:
        snapshot.notice("This text is not indexed yet. Save the file first.")
        return Meaning()
    line, col = place
    around = snapshot.chunks("f.path = ?1 AND ?2 BETWEEN c.start_line AND c.end_line", path, line)
    rest = texts.saved_line(path, line).encode()[col:].decode(errors="ignore")
    word = "".join(re.findall(r"^\w+", rest))
    for chunk in around:
        own = texts.name_place(chunk)
        if own and own[0] == line and 0 <= col - own[1] < len(chunk.name.encode()):
            return Meaning(chunk)
    for chunk in snapshot.declared_at(path, line):
        if word in re.findall(r"\w+", chunk.name)[:1] and re.match(r"\w+[^\w(]*\(", rest):
            return Meaning(chunk)
    edges = [edge for edge in sites_between(snapshot, path, line, line) if edge.col == col]
    # An operator's or a loop's site starts where its operand does, and may share a name's place.
    edges = [edge for edge in edges if edge.name == word] or edges
    variables = _variables_at(snapshot, path, line, col, word)
    if variables and all(edge.name != word for edge in edges):
        edges = []
    edges = edges or ([] if variables else _imported(snapshot, path, line, word))
    edges.sort(key=lambda edge: (edge.doubt, edge.syntax == "indirect"))
    meaning = Meaning(None, tuple(edges), tuple(variables))
    if not (meaning.likely(snapshot) or variables):
        snapshot.notice(_why_nothing(edges, word))
    return meaning


def _variables_at(
    snapshot: Snapshot, path: str, line: int, col: int, word: str
) -> list[StoredVariable]:
    used = """
        v.id IN (
            SELECT variable_id FROM variable_uses
            WHERE file_id = (SELECT id FROM files WHERE path = ?1) AND line = ?2
                AND col = ?3
        )
    """
    there = variables_where(snapshot, used, path, line, col)
    # A call's keywords use fields too, at the place of the call's own name.
    return [one for one in there if one.name == word] or variables_where(
        snapshot, "f.path = ? AND v.line = ? AND v.name = ?", path, line, word
    )


def _imported(snapshot: Snapshot, path: str, line: int, word: str) -> list[Edge]:
    """An import has no site, so its names mean what they do where the file uses them."""
    in_import = snapshot.value(
        """
        SELECT 1 FROM imports i JOIN files f ON f.id = i.file_id
        WHERE f.path = ?1 AND i.line <= ?2
            AND NOT EXISTS (
                SELECT 1 FROM call_sites WHERE file_id = f.id AND line BETWEEN i.line + 1 AND ?2
            ) AND NOT EXISTS (
                SELECT 1 FROM chunks WHERE file_id = f.id AND start_line BETWEEN i.line + 1 AND ?2
            )
        """,
        path,
        line,
    )
    if not in_import:
        return []
    condition = "f.path = ? AND +s.name = ? AND r.evidence = 'import' AND s.kind != 'member_method'"
    return edges_where(snapshot, condition, path, word)


def _why_nothing(edges: list[Edge], word: str) -> str:
    if any(edge.unresolved for edge in edges):
        return f"What {word or 'this'} runs here is not known."
    if outside := list(dict.fromkeys(edge.outside_name for edge in edges if edge.outside_name)):
        return f"{some(outside)} is defined outside the workspace."
    return f"{word or 'This'} is no function, class or variable that the index knows here."
