"""The `indexer` command.

Invariants: a command's module is imported only when the command is used, and no traceback reaches
the user unless INDEXER_DEBUG asks for it.
"""

import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from indexer.cli.options import WANTS_JSON, print_json, warn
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
    "path": "calls",
    "graph": "calls",
    "definition": "sources",
    "show": "sources",
    "search": "sources",
    "impact": "reports",
    "entry-points": "reports",
    "stats": "reports",
    "sql": "sql",
    "mcp": "mcp",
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
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except BrokenPipeError:
            # The reader has what it wanted. Python would fail again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except KeyboardInterrupt:
            warn("Interrupted.")
            ctx.exit(_INTERRUPTED)
        except Exception as error:
            if os.environ.get("INDEXER_DEBUG"):
                raise
            ctx.exit(_report(error, as_json=ctx.meta.get(WANTS_JSON, False)))


def _report(error: Exception, *, as_json: bool) -> int:
    if isinstance(error, IndexerError):
        message, exit_code = str(error), error.exit_code
    elif isinstance(error, OSError):
        message, exit_code = f"{error}. Mend that and run the command again.", 1
    else:
        message = (
            f"Internal error ({type(error).__name__}: {error}). Try `indexer rebuild`. "
            "For a traceback to report, run the command again with INDEXER_DEBUG=1."
        )
        exit_code = 1
    warn(f"Error: {message}")
    if as_json:
        print_json({"error": message, "choices": getattr(error, "choices", ())})
    return exit_code


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="callgraph-indexer", prog_name="indexer")
def cli() -> None:
    """Index a Python workspace's call graph into SQLite, and ask it questions.

    \b
    indexer rebuild path/to/project
    cd path/to/project
    indexer callers Cart.total
    """


def main() -> None:
    # Large answers are made of many small objects and no cycles. This saves a fifth of their time.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a name gets an escape for it, not a crash.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    cli(prog_name="indexer")
