"""The places that an editor can go to from a cursor, or from an item of a hierarchy."""

from collections.abc import Iterable

from indexer.query.answers import Hidden
from indexer.query.answers.structure import Relative
from indexer.query.calls import callee_tree, caller_tree
from indexer.query.edges import Edge
from indexer.query.editing.answers import Cursor, Found, Item, Span, Spot
from indexer.query.editing.meanings import meaning_at
from indexer.query.editing.texts import Texts
from indexer.query.paging import Page
from indexer.query.references import of_definition, of_variables
from indexer.query.relatives import relatives
from indexer.query.search import search, search_terms
from indexer.query.snapshot import DOUBT, Chunk, Snapshot
from indexer.query.symbols import Target, find_definition
from indexer.query.wording import some
from indexer.vocabulary import Confidence

_ALL = Page(None, 0)
_MAX_SYMBOLS = 100


def items_at(snapshot: Snapshot, texts: Texts, cursor: Cursor) -> Found[Item]:
    meaning = meaning_at(snapshot, texts, cursor)
    named = meaning.named(snapshot)
    if meaning.variables and not named:
        snapshot.notice(f"{meaning.variables[0].name} is a variable. Ask for its references.")
    return Found([texts.item(one)._replace(confidence=named[one]) for one in named])


def incoming(snapshot: Snapshot, texts: Texts, symbol: str) -> Found[Item]:
    tree, hidden = caller_tree(snapshot, find_definition(snapshot, symbol), 1, references=False)
    snapshot.load(edge.caller_id for edge, _ in tree)
    _note_unsaved(snapshot, texts.unsaved())
    ends = ((snapshot.host(snapshot.chunk(edge.caller_id)), edge) for edge, _ in tree)
    return Found(_by_definition(texts, ends), hidden)


def outgoing(snapshot: Snapshot, texts: Texts, symbol: str) -> Found[Item]:
    target = find_definition(snapshot, symbol)
    tree, hidden = callee_tree(snapshot, target, 1, references=False)
    path = target.main.path
    _note_unsaved(snapshot, [one for one in texts.unsaved() if one == path])
    items = _by_definition(
        texts, ((snapshot.chunk(e.callee_id), e) for e, _ in tree if e.callee_id)
    )
    if outside := list(dict.fromkeys(e.outside_name for e, _ in tree if e.outside_name)):
        snapshot.remark(f"It also calls outside code: {some(outside)}.")
    # An editor seeks the calls in the caller's file, but a class's methods may lie in others.
    return Found(
        [
            one._replace(calls=tuple(call for call in one.calls if call.path == path))
            for one in items
        ],
        hidden,
    )


def _by_definition(texts: Texts, ends: Iterable[tuple[Chunk, Edge]]) -> list[Item]:
    """A definition is listed once for each confidence, so that no call seems surer than it is."""
    calls: dict[tuple[Chunk, Confidence], dict[Span, None]] = {}
    for chunk, edge in ends:
        if span := texts.word(edge.path, edge.line, edge.col):
            calls.setdefault((chunk, edge.confidence or "certain"), {})[span] = None
    return [
        texts.item(chunk)._replace(confidence=confidence, calls=tuple(spans))
        for (chunk, confidence), spans in calls.items()
    ]


def related(snapshot: Snapshot, texts: Texts, symbol: str, upwards: bool) -> Found[Item]:
    answer = relatives(snapshot, symbol, 1, _ALL)
    direct = answer.ancestors if upwards else answer.descendants
    if outside := [one.name for one in direct if not one.symbol]:
        snapshot.remark(f"Outside the workspace: {some(outside)}.")
    return Found(_items_of(snapshot, texts, direct))


def _items_of(snapshot: Snapshot, texts: Texts, found: Iterable[Relative]) -> list[Item]:
    return [
        texts.item(snapshot.chunk_of(one.symbol))._replace(mixed_in=one.mixed_in)
        for one in found
        if one.symbol
    ]


def implementations(snapshot: Snapshot, texts: Texts, cursor: Cursor) -> Found[Spot]:
    """What a call may run. Of a method, its overrides, and of a class, its subclasses."""
    meaning = meaning_at(snapshot, texts, cursor)
    if chunk := meaning.defined:
        below = _descendants(snapshot, chunk) if chunk.kind in ("class", "method") else ()
        items = _items_of(snapshot, texts, below) or [texts.item(chunk)]
        return Found([Spot(item.name, "certain") for item in items])
    likely = meaning.likely(snapshot)
    runs: dict[int | None, Confidence] = {}
    for edge in likely:
        runs.setdefault(edge.callee_id, edge.confidence or "possible")
    others = {edge.callee_id for edge in meaning.edges} - {None, *runs}
    if likely and any(edge.is_open for edge in likely):
        snapshot.notice("The call is not resolved, so it may run something else.")
    return Found(
        [Spot(texts.item(snapshot.chunk(one or 0)).name, runs[one]) for one in runs],
        Hidden(less_confident=len(others)),
    )


def _descendants(snapshot: Snapshot, chunk: Chunk) -> tuple[Relative, ...]:
    return relatives(snapshot, chunk.chunk_id, None, _ALL).descendants


def references(
    snapshot: Snapshot, texts: Texts, cursor: Cursor, with_definition: bool
) -> Found[Spot]:
    meaning = meaning_at(snapshot, texts, cursor)
    spots: list[tuple[Span | None, Confidence]] = []
    answers = []
    if meaning.variables:
        answers.append((of_variables(snapshot, list(meaning.variables), _ALL), DOUBT["certain"]))
        definitions = [texts.assigned(v.scope.path, v.line, v.name) for v in meaning.variables]
    else:
        named = meaning.named(snapshot)
        targets: list[Target] = [find_definition(snapshot, chunk.chunk_id) for chunk in named]
        for target, confidence in zip(targets, named.values(), strict=True):
            # The uses of one of several meanings are no surer than that meaning.
            doubt = DOUBT[confidence] if len(named) > 1 or confidence == "possible" else 0
            answers.append((of_definition(snapshot, target, _ALL), doubt))
        chunks = [chunk for target in targets for chunk in target.chunks]
        chunks += [
            chunk._replace(path=path, start_line=first, end_line=last)
            for chunk in chunks
            for path, first, last in snapshot.conventions(chunk).index.prototypes(chunk)
        ]
        definitions = list(map(texts.name, chunks))
    spots += ((span, "certain") for span in definitions if with_definition)
    for answer, doubt in answers:
        spots += (
            (
                texts.word(use.path, use.line, use.col),
                list(DOUBT)[max(doubt, DOUBT[use.confidence])],
            )
            for use in answer.references
        )
    if answers:
        _note_unsaved(snapshot, texts.unsaved())
    surest: dict[Span, Confidence] = {}
    for span, confidence in sorted(spots, key=lambda spot: DOUBT[spot[1]]):
        if span and (with_definition or span not in definitions):
            surest.setdefault(span, confidence)
    hidden = Hidden(
        less_confident=sum(answer.hidden.less_confident for answer, _ in answers),
        unresolved=sum(answer.hidden.unresolved for answer, _ in answers),
    )
    return Found([Spot(*pair) for pair in surest.items()], hidden)


def symbols(snapshot: Snapshot, texts: Texts, words: str) -> Found[Item]:
    """The best matches by name. One by its docstring alone would puzzle in a list of names."""
    terms = search_terms(words)
    matches = search(snapshot, words, Page(3 * _MAX_SYMBOLS, 0)).matches if terms else ()
    chunks = (snapshot.chunk_of(match.symbol) for match in matches)
    named = [
        chunk
        for chunk in chunks
        if all(term in snapshot.conventions(chunk).full_name(chunk).lower() for term in terms)
    ]
    named.sort(key=lambda chunk: not words.lower().endswith(chunk.name.lower()))
    return Found(list(map(texts.item, named[:_MAX_SYMBOLS])))


def _note_unsaved(snapshot: Snapshot, paths: list[str]) -> None:
    if paths:
        snapshot.notice(f"What was typed in {some(paths, 3)} counts once it is saved.")
