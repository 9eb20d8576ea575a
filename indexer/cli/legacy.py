"""The commands for old indexes, whose edges end in a bare name."""

from pathlib import Path

import click

from indexer import legacy
from indexer.cli.options import (
    count,
    db_option,
    json_option,
    no_update_option,
    print_json,
    progress_bar,
    say,
    warn,
    workspace_option,
)
from indexer.daemon import catch_up, refresh, writer_lock
from indexer.workspace import default_database, find_root

_FILE = click.Path(path_type=Path)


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
    root = _root(workspace)
    index = database or default_database(root)
    result: object
    if bare_copy:
        result = copy = legacy.downgrade(index, bare_copy)
        lines = [
            f"Wrote {count(copy.chunks, 'chunk')} and {count(copy.edges, 'edge')} to {copy.path}."
        ]
    elif forget:
        edges = legacy.forget(index, writer_lock=writer_lock)
        result, lines = {"forgotten": edges}, [f"Deleted {count(edges, 'imported edge')}."]
    else:
        with progress_bar() as progress:
            result = migration = legacy.migrate(
                index,
                old,
                refresh=lambda: refresh(root, index, progress=progress),
                writer_lock=writer_lock,
            )
        lines = _migration_lines(migration, root)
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
@workspace_option
@db_option
@no_update_option
@json_option
def compare(
    symbol: str | None,
    old: Path | None,
    workspace: Path | None,
    database: Path | None,
    no_update: bool,
    as_json: bool,
) -> None:
    """Show which callers an old index gets right, invents and misses.

    With no SYMBOL, summarise the whole workspace.

    \b
    indexer compare Cart.total --with project_call_graph.json
    """
    from contextlib import closing

    from indexer.store.database import explained, open_reader

    root = _root(workspace)
    index = database or default_database(root)
    if not no_update and index.exists():
        with progress_bar() as progress:
            if notice := catch_up(root, index, progress):
                warn(notice)
    with explained(index), closing(open_reader(index)) as connection:
        connection.execute("BEGIN")  # One state of the index, even beside a daemon.
        result = (
            legacy.summarise(connection, old)
            if symbol is None
            else legacy.compare(connection, symbol, old, root=root)
        )
    if as_json:
        print_json(result)
    elif isinstance(result, legacy.Comparison):
        _show_comparison(result)
    else:
        _show_summary(result)


def _root(workspace: Path | None) -> Path:
    return (workspace or find_root(Path.cwd()) or Path.cwd()).resolve()


def _migration_lines(done: legacy.Migration, root: Path) -> list[str]:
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
    say(f"Callers of {comparison.symbol} ({comparison.path}), against {comparison.baseline}")
    for heading, callers, is_always_shown in (
        ("Both agree", comparison.agreed, True),
        ("False in the old index", comparison.false, True),
        ("Missed by the old index", comparison.missed, True),
        ("Only in the old index, neither confirmed nor refuted", comparison.unconfirmed, False),
        ("Only in the old index, and no longer in the source", comparison.stale, False),
    ):
        if callers or is_always_shown:
            say(f"\n{heading}: {len(callers):,}")
        for caller in callers:
            really = (
                f"  really calls {', '.join(caller.really_calls)}" if caller.really_calls else ""
            )
            say(f"  {caller.path}:{caller.line}  {caller.caller}{really}")


def _show_summary(summary: legacy.ComparisonSummary) -> None:
    say(f"Callers of {count(summary.definitions, 'definition')}, against {summary.baseline}")
    for number, meaning in (
        (summary.agreed, "both agree"),
        (summary.false, "false in the old index"),
        (summary.missed, "missed by the old index"),
        (summary.unconfirmed, "only in the old index, neither confirmed nor refuted"),
        (summary.stale, "only in the old index, and no longer in the source"),
    ):
        say(f"{number:>10,}  {meaning}")
    if summary.worst:
        say("\nThe largest differences (`indexer compare SYMBOL` lists the callers):")
    for tally in summary.worst:
        counts = f"{tally.false:,} false, {tally.missed:,} missed"
        say(f"  {tally.path}:{tally.line}  {tally.symbol}  {counts}")
