"""Keyword search, ranked by BM25."""

import re

from indexer.query.answers.sources import Match, Matches
from indexer.query.completeness import rely_on_all_files
from indexer.query.families import Family, name_list
from indexer.query.paging import Page
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.surrogates import without_surrogates
from indexer.store.terms import searchable

_MAX_TERMS = 32
_WEIGHTS = "10.0, 2.0, 1.0"  # Name, signature, docstring.
_TEST_DISCOUNT = 0.5  # Tests have long, descriptive names that would crowd out what they test.


def search(snapshot: Snapshot, words: str, page: Page) -> Matches:
    rely_on_all_files(snapshot)
    families = [snapshot.families.asked] if snapshot.families.asked else snapshot.families.all

    def having(joint: str, family: Family) -> list[int]:
        query = joint.join(f'"{term}"*' for term in search_terms(words))
        return _ranked(snapshot, words, query, family)

    # The main language's results come first, and are the same whatever else is indexed.
    first, *others = (having(" AND ", family) for family in families)
    ids = first + [row_id for found in others for row_id in found]
    partly = (having(" OR ", family) for family in (families[:1] if ids else families))
    if not first and (rest := [row_id for found in partly for row_id in found]):
        snapshot.remark(
            f"After the first {len(ids):,}, the results have only some of the words."
            if ids
            else "Nothing has all of the words, so these have some of them."
        )
        ids += rest
    matches = tuple(as_match(snapshot, snapshot.chunk(row_id)) for row_id in page.of(ids))
    return Matches(matches, len(ids), page.next_offset(ids))


def named_like(snapshot: Snapshot, name: str, context: list[str], languages: Family) -> list[Chunk]:
    """The definitions whose own name has the words of `name`, best first for the context."""
    terms = search_terms(name)
    if not terms:
        return []
    required = " AND ".join(f'name: "{term}"' for term in terms)
    # FTS5 has no optional terms, but one that is always present lets the others only score.
    optional = " OR ".join(f'"{term}"' for term in [terms[0], *context])
    chunks = map(snapshot.chunk, _ranked(snapshot, name, f"{required} AND ({optional})", languages))
    return [chunk for chunk in chunks if set(terms) <= set(search_terms(chunk.name))]


def search_terms(text: str) -> list[str]:
    """The words of a text, with names split. Being letters and digits, they are inert in FTS5."""
    terms = []
    for word in re.findall(r"[^\W_]+", text):
        terms += searchable(word).split()[1:] or [word]
    return list(dict.fromkeys(term.lower() for term in terms))[:_MAX_TERMS]


def as_match(snapshot: Snapshot, chunk: Chunk) -> Match:
    sql = "SELECT signature, docstring FROM chunks WHERE id = ?"
    signature, docstring = snapshot.rows(sql, chunk.id)[0]
    summary = (docstring or "").strip().partition("\n")[0]
    return Match(as_symbol(chunk), _shorten(signature or "", 200), _shorten(summary, 100))


def _shorten(text: str, width: int) -> str | None:
    text = " ".join(text.split())
    return (text if len(text) <= width else f"{text[: width - 3]}...") or None


def _ranked(snapshot: Snapshot, exact: str, query: str, languages: Family) -> list[int]:
    if not query:
        return []
    # The name column holds the qualified name, which alone would rank a class's every method
    # as high as the class. A constructor that bears the class's name comes after it.
    terms = search_terms(exact)
    in_own_name = "".join(f" + (instr(lower(c.name), ?{n}) > 0)" for n, _ in enumerate(terms, 4))
    rows = snapshot.rows(
        f"""
        SELECT c.id, CASE c.kind WHEN 'namespace' THEN c.qualified_name END FROM chunk_search
        JOIN chunks c ON c.id = chunk_search.rowid JOIN files f ON f.id = c.file_id
        WHERE chunk_search MATCH ?1 AND (?2 OR NOT f.is_test)
            AND f.language IN {name_list(languages)}
        ORDER BY ?3 IN (c.name, c.qualified_name) DESC,
            ?3 = c.name AND c.kind = 'method' AND instr(coalesce(c.traits, ''), 'constructor'),
            bm25(chunk_search, {_WEIGHTS}) * CASE WHEN f.is_test THEN {_TEST_DISCOUNT} ELSE 1 END
                * (1 + (0.0{in_own_name}) / {len(terms)}),
            f.path, c.start_line
        """,
        query,
        snapshot.tests,
        without_surrogates(exact).strip(),
        *terms,
    )
    best: dict[int | str, int] = {}  # A namespace is listed once, however many blocks it has.
    for row_id, namespace in rows:
        best.setdefault(namespace or row_id, row_id)
    return list(best.values())
