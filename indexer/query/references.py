"""Every use of a variable, a field or a definition."""

from indexer.query.answers import Hidden
from indexer.query.answers.sources import Reference, References
from indexer.query.calls import caller_tree
from indexer.query.completeness import (
    note_lack_of_reads,
    note_unseen_users,
    rely_on_all_files,
    rely_on_files,
    rely_on_newer_tables,
)
from indexer.query.edges import Edge
from indexer.query.paging import Page
from indexer.query.snapshot import Snapshot
from indexer.query.symbols import Target, find_symbol_or_variable, variables_at
from indexer.query.variables import StoredVariable, as_variable, uses_of, with_relatives
from indexer.vocabulary import Access

_MAX_VARIABLES = 25  # The uses list every assignment anyway.


def references(snapshot: Snapshot, symbol: str, page: Page) -> References:
    rely_on_newer_tables(snapshot)
    found = variables_at(snapshot, symbol) or find_symbol_or_variable(snapshot, symbol)
    if isinstance(found, Target):
        return of_definition(snapshot, found, page)
    return of_variables(snapshot, found, page)


def of_variables(snapshot: Snapshot, asked: list[StoredVariable], page: Page) -> References:
    variables = with_relatives(snapshot, asked)
    uses = uses_of(snapshot, variables)
    wanted = [use for use in uses if snapshot.tests or not use.in_test]
    shown = [use for use in wanted if snapshot.accepts(use.confidence, None)]
    shown.sort(key=lambda use: use.confidence == "possible")
    rely_on_all_files(snapshot)
    rely_on_files(snapshot, (use.path for use in shown))
    note_unseen_users(snapshot, (one.scope for one in asked))
    note_lack_of_reads(snapshot, (use.access for use in uses))
    listed = (
        Reference(
            use.path,
            use.line,
            use.col,
            snapshot.chunk(use.user_id).qualified_name,
            use.access,
            use.confidence,
        )
        for use in page.of(shown)
    )
    others = (one for one in variables[len(asked) :] if snapshot.tests or not one.scope.is_test)
    return References(
        name=asked[0].qualified_name,
        symbol=None,
        variables=tuple(map(as_variable, [*asked, *others][:_MAX_VARIABLES])),
        references=tuple(listed),
        total=len(shown),
        next_offset=page.next_offset(shown),
        hidden=Hidden(less_confident=len(wanted) - len(shown), in_tests=len(uses) - len(wanted)),
    )


def of_definition(snapshot: Snapshot, target: Target, page: Page) -> References:
    tree, hidden = caller_tree(snapshot, target, 1, references=True)
    listed = (
        Reference(
            edge.path,
            edge.line,
            edge.col,
            snapshot.chunk(edge.caller_id).qualified_name,
            _access(snapshot, edge),
            edge.confidence or "certain",
        )
        for edge, _ in page.of(tree)
    )
    next_offset = page.next_offset(tree)
    return References(target.name, target.symbol, (), tuple(listed), len(tree), next_offset, hidden)


def _access(snapshot: Snapshot, edge: Edge) -> Access:
    if edge.syntax == "delete":
        return "delete"
    if edge.syntax == "property" and edge.callee_id:
        accessor = snapshot.chunk(edge.callee_id)
        return "write" if snapshot.conventions(accessor).is_setter(accessor) else "read"
    return "call" if edge.is_call else "read"
