"""The call graph of a Python, C or C++ workspace, in SQLite.

    from indexer import Index

    for call in Index("path/to/project").callers("Cart.total").calls:
        print(call.path, call.line, call.caller)

The names in `__all__` are the whole public API.
"""

# Every command and worker imports this file, so it imports nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from indexer.api import Index
    from indexer.api.status import Problem, Status
    from indexer.daemon import DaemonStatus
    from indexer.errors import IndexerError
    from indexer.legacy import ComparedCaller, Comparison, ComparisonSummary, Migration, Tally
    from indexer.query.answers import (
        Call,
        Calls,
        Chain,
        Connections,
        Hidden,
        Rows,
        Symbol,
        Trigger,
        Variable,
    )
    from indexer.query.answers.counts import Coverage, Stats
    from indexer.query.answers.entry_points import EntryPoint, EntryPoints, Project, UnusedConstant
    from indexer.query.answers.impact import AffectedTrigger, Dependent, Impact, Widening
    from indexer.query.answers.sources import (
        Definition,
        Definitions,
        Match,
        Matches,
        Reference,
        References,
        Source,
    )
    from indexer.query.answers.structure import (
        Cycle,
        Dependency,
        Graph,
        HotSpot,
        Import,
        Link,
        Overview,
        Part,
        Relative,
        Relatives,
        WayIn,
    )
    from indexer.query.errors import AmbiguousSymbolError, QueryError, UnknownSymbolError
    from indexer.sync import Update

__all__ = [
    "AffectedTrigger",
    "AmbiguousSymbolError",
    "Call",
    "Calls",
    "Chain",
    "ComparedCaller",
    "Comparison",
    "ComparisonSummary",
    "Connections",
    "Coverage",
    "Cycle",
    "DaemonStatus",
    "Definition",
    "Definitions",
    "Dependency",
    "Dependent",
    "EntryPoint",
    "EntryPoints",
    "Graph",
    "Hidden",
    "HotSpot",
    "Impact",
    "Import",
    "Index",
    "IndexerError",
    "Link",
    "Match",
    "Matches",
    "Migration",
    "Overview",
    "Part",
    "Problem",
    "Project",
    "QueryError",
    "Reference",
    "References",
    "Relative",
    "Relatives",
    "Rows",
    "Source",
    "Stats",
    "Status",
    "Symbol",
    "Tally",
    "Trigger",
    "UnknownSymbolError",
    "UnusedConstant",
    "Update",
    "Variable",
    "WayIn",
    "Widening",
]

# Where the names are sought, the quickest to import first.
_HOMES = (
    *("errors", "query.errors", "query.answers", "api"),
    *("query.answers.sources", "query.answers.impact", "query.answers.entry_points"),
    *("query.answers.structure", "query.answers.counts", "api.status", "legacy", "sync"),
)

if not TYPE_CHECKING:  # A type checker would take every misspelt name for one of these.

    def __getattr__(name):
        from importlib import import_module

        for home in _HOMES if name in __all__ else ():
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
