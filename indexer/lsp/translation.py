"""Put answers into the protocol's types, and an editor's positions into a question's."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

from lsprotocol import types
from pygls.workspace import PositionCodec

from indexer.lsp.messages import doubts
from indexer.lsp.workspace import Workspace
from indexer.query.editing.answers import Cursor, Finding, Item, Position, Span, Usage
from indexer.query.editing.texts import split_lines
from indexer.query.wording import count, some
from indexer.vocabulary import Confidence

Node = TypeVar("Node", types.CallHierarchyItem, types.TypeHierarchyItem)

CHOOSE_CALLER = "indexer.chooseCaller"
OWN_SYMBOL = "indexer"  # The key in an item's `data`.
_KINDS = {
    "module": types.SymbolKind.Module,
    "class": types.SymbolKind.Class,
    "function": types.SymbolKind.Function,
    "method": types.SymbolKind.Method,
    "lambda": types.SymbolKind.Function,
    "namespace": types.SymbolKind.Namespace,
    "macro": types.SymbolKind.Constant,
}


def label(item: Item) -> str:
    """Some editors show nothing of an item but its name, so any doubt stands there."""
    symbol = item.symbol
    name = symbol.path if symbol.kind == "module" else symbol.qualified_name + item.parameter_types
    name += f" (in {item.mixed_in})" if item.mixed_in else ""
    return name if item.confidence == "certain" else f"{name} ({item.confidence})"


class Translation:
    def __init__(self, workspace: Workspace, codec: PositionCodec) -> None:
        self._workspace = workspace
        self._codec = codec

    def cursor(self, path: str, text: str, position: types.Position) -> Cursor:
        line = "".join(split_lines(text)[position.line : position.line + 1])
        on_line = types.Position(0, min(position.character, self._codec.client_num_units(line)))
        column = self._codec.position_from_client_units([line], on_line).character
        return Cursor(path, position.line, column)

    def range(self, span: Span) -> types.Range:
        return types.Range(self._position(span.start), self._position(span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(self._workspace.uri_of(span.path), self.range(span))

    def node(self, kind: type[Node], item: Item) -> Node:
        return kind(
            name=label(item),
            kind=_KINDS[item.symbol.kind],
            uri=self._workspace.uri_of(item.symbol.path),
            range=self.range(item.whole),
            selection_range=self.range(item.name),
            detail=item.symbol.path,
            data={OWN_SYMBOL: item.symbol.chunk_id},
        )

    def symbol(self, item: Item) -> types.SymbolInformation:
        return types.SymbolInformation(
            name=label(item), kind=_KINDS[item.symbol.kind], location=self.location(item.name)
        )

    def lenses(self, name: Span, usage: Usage) -> Iterator[types.CodeLens]:
        uri, symbol = self._workspace.uri_of(name.path), usage.symbol.chunk_id
        words = [
            _tally(usage.callers, "caller"),
            some([f"{one.kind} {one.name}" for one in usage.triggers], 2),
            "may run with no written call" * usage.may_run_unseen,
            count(usage.references, "reference") if usage.references else "",
            count(usage.other_calls, "possible call") if usage.other_calls else "",
        ]
        if not usage.callers and not usage.triggers:
            words[0] = "no known caller" + " but tests" * bool(usage.tests)
        titles = ", ".join(filter(None, words)), _tally(usage.tests, "direct test")
        for title, tests in zip(titles, (False, True), strict=True):
            if title:
                command = types.Command(title, CHOOSE_CALLER, arguments=[uri, symbol, tests])
                yield types.CodeLens(self.range(name), command)

    def hint(self, span: Span, finding: Finding) -> types.Diagnostic:
        return types.Diagnostic(
            self.range(span),
            f"{finding.name} is unused: {finding.why}.",
            severity=types.DiagnosticSeverity.Hint,
            code="unused",
            source="indexer",
            tags=[types.DiagnosticTag.Unnecessary],
        )

    def _position(self, position: Position) -> types.Position:
        text = position.before
        units = len(text) if text.isascii() else self._codec.client_num_units(text)
        return types.Position(position.line, units)


def _tally(counts: dict[Confidence, int], noun: str) -> str:
    total, unsure = sum(counts.values()), doubts(Counter(counts).elements())
    if len(counts) == 1:
        unsure = unsure.partition(" ")[2]
    return count(total, noun) + f" ({unsure})" * bool(unsure) if total else ""
