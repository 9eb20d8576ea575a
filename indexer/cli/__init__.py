"""The `indexer` command.

Invariants: a command's module is imported only when the command is used, and no traceback reaches
the user unless INDEXER_DEBUG asks for it.
"""

import gc
import importlib
import os
import sys
from contextlib import suppress
from typing import Any

import click

from indexer.cli.options import WANTS_JSON, print_json, warn
from indexer.cli.streams import OutputError, guarded
from indexer.errors import IndexerError

# Each command and the module that defines it, in the order that `--help` lists them.
_COMMANDS = {
    "rebuild": "indexing",
    "update": "indexing",
    "status": "indexing",
    "watch": "watch",
    "stop": "watch",
    "callers": "calls",
    "callees": "calls",
    "references": "references",
    "path": "calls",
    "graph": "calls",
    "overview": "structure",
    "hierarchy": "structure",
    "definition": "sources",
    "show": "sources",
    "search": "sources",
    "impact": "impact",
    "coverage": "coverage",
    "entry-points": "entry_points",
    "stats": "stats",
    "sql": "sql",
    "mcp": "mcp",
    "lsp": "lsp",
    "explore": "explore",
    "migrate": "legacy",
    "compare": "legacy",
}
_INTERRUPTED = 130  # What a shell reports for SIGINT.


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if near := get_close_matches(args[0], _COMMANDS, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            warn("Interrupted.")
            ctx.exit(_INTERRUPTED)
        except Exception as error:
            ctx.exit(_report(error, as_json=ctx.meta.get(WANTS_JSON, False)))


def _report(error: Exception, *, as_json: bool) -> int:
    while isinstance(error, ExceptionGroup):  # The MCP server's tasks fail in groups.
        error = error.exceptions[0]
    if isinstance(error, BrokenPipeError) or (
        isinstance(error, OutputError) and error.is_reader_gone
    ):
        return 0  # The reader has what it wanted.
    if os.environ.get("INDEXER_DEBUG"):
        raise error
    if isinstance(error, IndexerError):
        message, exit_code = str(error), error.exit_code
    elif isinstance(error, OutputError):
        message, exit_code, as_json = str(error), 1, False
    elif isinstance(error, OSError):
        message, exit_code = f"{error}. Mend that and run the command again.", 1
    elif isinstance(error, ImportError) and error.name == "_sqlite3":
        message = (
            f"This Python cannot load SQLite ({error}). "
            "Install indexer under one that has SQLite 3.31 or later with FTS5."
        )
        exit_code = 1
    else:
        message = (
            f"Internal error ({type(error).__name__}: {error}). Try `indexer rebuild`. "
            "For a traceback to report, run the command again with INDEXER_DEBUG=1."
        )
        exit_code = 1
    warn(f"Error: {message}")
    if as_json:
        with suppress(OutputError):  # The first failure decides the exit code.
            print_json({"error": message, "choices": getattr(error, "choices", ())})
    return exit_code


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="callgraph-indexer", prog_name="indexer")
def cli() -> None:
    """Index the call graph of Python, C and C++ into SQLite, and ask it questions.

    \b
    indexer rebuild path/to/project
    cd path/to/project
    indexer callers Cart.total
    """


def main() -> None:
    # Large answers are made of many small objects and no cycles. This saves a fifth of their time.
    gc.set_threshold(50_000)
    if sys.argv[1:2] in (["impact"], ["entry-points"]):
        gc.disable()  # These make millions, and keep nearly all until the process ends.
    with guarded():
        try:
            cli(prog_name="indexer")
        except Exception as error:  # --help and --version print before any command is invoked.
            sys.exit(_report(error, as_json=False))
        finally:
            gc.freeze()  # Or Python would search every module for cycles as it exits.
