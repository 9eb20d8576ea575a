"""The commands for old indexes, whose edges end in a bare name."""

from pathlib import Path
from typing import Any

import click

from indexer import legacy
from indexer.api import Index
from indexer.cli.asking import ask, heading, index_options, say_notices, table
from indexer.cli.options import (
    db_option,
    json_option,
    print_json,
    progress_bar,
    say,
    workspace_option,
)
from indexer.daemon import writer_lock
from indexer.query.wording import count

_FILE = click.Path(path_type=Path)
_GROUPS = {
    "agreed": "Both agree",
    "false": "False in the old index",
    "missed": "Missed by the old index",
    "unconfirmed": "Only in the old index, neither confirmed nor refuted",
    "stale": "Only in the old index, and no longer in the source",
}


@click.command()
@click.argument("old", required=False, type=_FILE)
@click.option(
    "--downgrade",
    "bare_copy",
    type=_FILE,
    metavar="FILE",
    help="Write the index's bare-name form to this new file.",
)
@click.option("--forget", is_flag=True, help="Delete all imported data from the index.")
@workspace_option
@db_option
@json_option
def migrate(
    old: Path | None,
    bare_copy: Path | None,
    forget: bool,
    workspace: Path | None,
    database: Path | None,
    as_json: bool,
) -> None:
    """Upgrade the index, or bring in an old one.

    OLD is a bare-name SQLite index or a call-graph JSON. It is never changed, and it replaces any
    earlier import.

    \b
    indexer migrate
    indexer migrate project_call_graph.json
    indexer migrate --downgrade bare.db
    """
    if sum(map(bool, (old, bare_copy, forget))) > 1:
        raise click.UsageError("Give only one of OLD, --downgrade and --forget.")
    result: object
    with progress_bar() as progress:
        index = Index(workspace, database=database, progress=progress)
        if bare_copy:
            result = copy = legacy.downgrade(index.database, bare_copy)
            sizes = f"{count(copy.chunks, 'chunk')} and {count(copy.edges, 'edge')}"
            lines = [f"Wrote {sizes} to {copy.path}."]
        elif forget:
            edges = legacy.forget(index.database, writer_lock=writer_lock)
            result, lines = {"forgotten": edges}, [f"Deleted {count(edges, 'imported edge')}."]
        else:
            result = migration = index.migrate(old)
            lines = _migration_lines(migration, index.root)
    if as_json:
        print_json(result)
    else:
        say("\n".join(lines))


@click.command()
@click.argument("symbol", required=False)
@click.option(
    "--with",
    "old",
    type=_FILE,
    metavar="OLD",
    help="The old index. The default is the imported data, or else matching by name.",
)
@index_options
def compare(symbol: str | None, old: Path | None, **options: Any) -> None:
    """Show which callers an old index gets right, invents and misses.

    With no SYMBOL, summarise the whole workspace.

    \b
    indexer compare Cart.total --with project_call_graph.json
    """
    if symbol is None:
        ask(Index.compare_all, _show_summary, old, **options)
    else:
        ask(Index.compare, _show_comparison, symbol, old, **options)


def _migration_lines(done: legacy.Migration, root: Path) -> list[str]:
    if done.format is None and done.upgraded_from:
        return [f"Upgraded {done.source} from schema {done.upgraded_from} to {done.revision}."]
    if done.format is None:
        return [f"{done.source} already has the current schema, {done.revision}."]
    with_source = count(done.files_with_source, "file")
    without_source = count(done.files_without_source, "file")
    outcomes = [
        (done.resolved_afresh, f"resolved afresh from the source of {with_source}"),
        (done.kept, f"kept and matched by name (less accurate), for {without_source} not here"),
        (done.merged, "merged with an edge that they repeat"),
        *((edges, f"not converted: {reason}") for reason, edges in done.skipped.items()),
    ]
    lines = [f"Migrated {done.source} ({done.format}): {count(done.call_edges, 'call edge')}."]
    lines += [f"{edges:>8,}  {outcome}" for edges, outcome in outcomes if edges]
    if done.other_edges:
        lines.append(f"Left out {count(done.other_edges, 'other edge')}, such as imports.")
    if done.replaced:
        lines.append(f"This replaces an earlier import of {count(done.replaced, 'edge')}.")
    if done.backup:
        lines.append(f"The old version is kept as {done.backup}.")
    if done.files_without_source and not done.files_with_source:
        lines.append(f"None of its files is under {root}. If they are elsewhere, migrate there.")
    return lines


def _show_comparison(comparison: legacy.Comparison) -> None:
    heading(f"Callers of {comparison.path}:{comparison.symbol}, against {comparison.baseline}")
    for group, meaning in _GROUPS.items():
        callers: tuple[legacy.ComparedCaller, ...] = getattr(comparison, group)
        if callers or group in ("agreed", "false", "missed"):
            say()
            heading(f"{meaning}: {len(callers):,}")
        table([(f"{one.path}:{one.line}", one.caller, _really(one)) for one in callers])
    say_notices(comparison.notices)


def _really(caller: legacy.ComparedCaller) -> str:
    return f"really calls {', '.join(caller.really_calls)}" if caller.really_calls else ""


def _show_summary(summary: legacy.ComparisonSummary) -> None:
    heading(f"Callers of {count(summary.definitions, 'definition')}, against {summary.baseline}")
    for group, meaning in _GROUPS.items():
        say(f"{getattr(summary, group):>10,}  {meaning}")
    if summary.worst:
        say("\nThe largest differences (`indexer compare SYMBOL` lists the callers):")
    table(
        [
            (f"{one.path}:{one.line}", one.symbol, f"{one.false:,} false, {one.missed:,} missed")
            for one in summary.worst
        ]
    )
    say_notices(summary.notices)
