"""From a call to the source of what it runs.

One flow serves every input: find the call's sites, fetch by each site's kind, guess by keyword if
resolution has nothing, drop duplicates, and add callees while the budget lasts.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.query.answers.sources import Definition, Definitions
from indexer.query.completeness import rely_on_all_files
from indexer.query.edges import Edge, as_call, edges_from, is_shown, one_per_site
from indexer.query.errors import QueryError
from indexer.query.families import Family
from indexer.query.paging import Page
from indexer.query.search import named_like, search_terms
from indexer.query.sites import (
    Expression,
    parse_expression,
    receiver_of,
    sites_at,
    sites_between,
    sites_like,
)
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.sources import Sources
from indexer.query.symbols import find_definition, find_file
from indexer.query.symbols.written import LOCATION, tidy
from indexer.query.wording import count, some
from indexer.vocabulary import Confidence

_MAX_GUESSES = 3
_MAX_EXPLAINED = 10

Found = dict[Chunk, Confidence]


class _Located(NamedTuple):
    edges: list[Edge]
    expression: Expression | None
    languages: Family  # The first is that of the file in which the call is sought.


def definitions(
    snapshot: Snapshot,
    location: str | None,
    call: str | None,
    caller: str | None,
    depth: int,
    budget: int,
    page: Page,
) -> Definitions:
    sources = Sources(snapshot)
    edges, expression, languages = _locate(snapshot, sources, location, call, caller)
    conventions = snapshot.conventions_of(languages[0])
    found = _fetch(snapshot, [edge for edge in edges if is_shown(snapshot, edge, references=True)])
    sites = one_per_site(edges)
    unknown = [edge for edge in sites if edge.unresolved]
    terms: list[str] = []
    if not found and (unknown or (expression and not sites)):
        # The resolver's own guesses were scored on more than words, so they come first.
        found = _fetch(snapshot, [edge for edge in edges if edge.unresolved])
        if not found:
            # Keywords are too weak a lead where the call has an outside name to go by.
            unnamed = [e for e in unknown if not e.outside_name and e.syntax != "indirect"]
            questions = [(edge.name, receiver_of(sources, edge, conventions)) for edge in unnamed]
            if expression and not sites:
                questions = [(expression.name, expression.callee)]
            found, terms = _guess(snapshot, languages, questions)
        rely_on_all_files(snapshot)
        snapshot.notice("What the call runs is not known, so it may be something else.")
    else:
        _note_left_out(snapshot, edges, found)
    primary = _outermost(found)
    shown = [
        Definition(as_symbol(chunk), sources.of(chunk), found[chunk], 0)
        for chunk in page.of(primary)
    ]
    spare = budget - sum(len(definition.source or "") for definition in shown)
    shown += _deepen(snapshot, sources, list(page.of(primary)), depth, spare)
    return Definitions(
        definitions=tuple(shown),
        guess=set(found.values()) == {"possible"},
        outside=tuple(dict.fromkeys(edge.outside_name for edge in sites if edge.outside_name)),
        total=len(primary),
        next_offset=page.next_offset(primary),
        calls=tuple(as_call(snapshot, edge) for edge in sites[:_MAX_EXPLAINED]),
        search_terms=tuple(terms),
    )


def _fetch(snapshot: Snapshot, edges: list[Edge]) -> Found:
    """What the edges run. Only a constructor runs more, or other, than its stored candidates."""
    found: Found = {}
    for edge in sorted(edges, key=lambda edge: edge.doubt):
        if edge.callee_id is None or edge.confidence is None:
            continue
        callee = snapshot.chunk(edge.callee_id)
        through = snapshot.chunk(edge.via_id or edge.callee_id)
        conventions = snapshot.conventions(through)
        constructs = through.kind == "class" and edge.syntax not in ("reference", "indirect")
        if constructs and (callee.kind == "class" or conventions.is_constructor(callee)):
            chunks = conventions.construction(through, callee)
        else:
            chunks = [callee]
        for chunk in chunks:
            if snapshot.tests or not chunk.is_test:
                found.setdefault(chunk, edge.confidence)
    return found


def _locate(
    snapshot: Snapshot,
    sources: Sources,
    location: str | None,
    call: str | None,
    caller: str | None,
) -> _Located:
    if location is not None and caller is None:
        if not (match := re.fullmatch(LOCATION, tidy(location))):
            raise QueryError(
                f"{location} is not PATH:LINE or PATH:LINE:COL. For an expression use --call, "
                "and for a definition by its name `indexer show`."
            )
        path, line, col = find_file(snapshot, match["path"]), int(match["line"]), match["col"]
        edges = sites_at(snapshot, sources, path, line, col if col is None else int(col))
        place = f"{path}:{line}"
    elif not call or location is not None:
        raise QueryError("Give PATH:LINE[:COL], or --call EXPRESSION with --in CALLER.")
    elif caller is None:
        languages = snapshot.families.surveyed()
        return _Located(
            [], parse_expression(snapshot.conventions_of(languages[0]), call), languages
        )
    else:
        target = find_definition(snapshot, caller)
        edges = [
            edge
            for chunk in target.chunks
            for edge in sites_between(snapshot, chunk.path, chunk.start_line, chunk.end_line)
        ]
        path, place = target.main.path, target.name
    sources.lines(path)  # Reading the file gives a notice if the index's lines are stale.
    language = snapshot.language_at(path)
    expression = parse_expression(snapshot.conventions_of(language), call) if call else None
    if expression is not None:
        edges = sites_like(sources, edges, expression)
    if not edges:
        snapshot.remark(f"The index has no {'such ' if expression else ''}call in {place}.")
    return _Located(edges, expression, (language, *snapshot.families.of(language)))


def _guess(
    snapshot: Snapshot, languages: Family, questions: list[tuple[str, str]]
) -> tuple[Found, list[str]]:
    found: Found = {}
    terms: list[str] = []
    conventions = snapshot.conventions_of(languages[0])
    for name, receiver in dict.fromkeys(questions):
        context = [term for term in search_terms(receiver) if term not in conventions.self_names]
        terms += search_terms(name) + context
        chunks = named_like(snapshot, name, context, languages)
        for chunk in ([c for c in chunks if c.name == name] or chunks)[:_MAX_GUESSES]:
            construction = snapshot.conventions(chunk).construction
            parts = construction(chunk, chunk) if chunk.kind == "class" else [chunk]
            found |= dict.fromkeys(parts, "possible")
    return found, list(dict.fromkeys(terms))


def _note_left_out(snapshot: Snapshot, edges: list[Edge], found: Found) -> None:
    left_out = {edge.callee_id for edge in edges if not is_shown(snapshot, edge, references=True)}
    if left_out := left_out - {chunk.id for chunk in found} - {None}:
        snapshot.notice(
            f"Left out: {count(len(left_out), 'candidate')} in tests or below the minimum "
            "confidence (--min-confidence possible)."
        )
    answered = {edge.site_id for edge in edges if edge.callee_id and is_shown(snapshot, edge)}
    if guessed := [e for e in one_per_site(edges) if e.is_open and e.site_id in answered]:
        names = list(dict.fromkeys(edge.name for edge in guessed))
        snapshot.notice(f"Only guessed, so something else may run: {some(names)}.")
    if open_ := [e for e in one_per_site(edges) if e.unresolved and e.site_id not in answered]:
        places = [f"{edge.path}:{edge.line}:{edge.col} ({edge.name})" for edge in open_]
        snapshot.notice(f"Unresolved, so ask by column for a guess: {some(places)}.")


def _outermost(found: Found) -> list[Chunk]:
    """Drop what a class body, or an outer function, already shows."""
    ids = {chunk.id for chunk in found}
    return [chunk for chunk in found if chunk.parent_id not in ids]


def _deepen(
    snapshot: Snapshot,
    sources: Sources,
    level: list[Chunk],
    depth: int,
    spare: int,
) -> Iterator[Definition]:
    shown = {chunk.id for chunk in level}
    too_large: dict[str, None] = {}
    for distance in range(1, depth + 1):
        # A class stands for its generated constructor, which runs the written ones.
        runs = [
            member.id
            for chunk in level
            for member in (snapshot.children(chunk) if chunk.kind == "class" else [chunk])
            if member is chunk or snapshot.conventions(member).is_constructor(member)
        ]
        found = _fetch(snapshot, [e for e in edges_from(snapshot, runs) if is_shown(snapshot, e)])
        level = []
        for chunk in _outermost(found):
            if chunk.id in shown or chunk.parent_id in shown:
                continue
            source = sources.of(chunk)
            if len(source or "") > spare:
                too_large[chunk.label] = None
                continue
            spare -= len(source or "")
            shown.add(chunk.id)
            level.append(chunk)
            yield Definition(as_symbol(chunk), source, found[chunk], distance)
        if not level:
            break
    if too_large:
        snapshot.notice(f"Left out to keep within --budget: {some(list(too_large))}.")
