"""The tables of the newest revision. A test checks that the migrations arrive at exactly these.

After a change, run scripts/generate_statements.py, which writes the store's rows and SQL from them.
The view `call_edges` is defined by the migrations alone.
"""

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def _reference(name: str, table: str, *, nullable: bool = False, index: bool = True) -> Column[int]:
    # Deferred, because a batch replaces chunks before the rows that point at them.
    key = ForeignKey(f"{table}.id", deferrable=True, initially="DEFERRED")
    return Column(name, Integer, key, nullable=nullable, index=index)


files = Table(
    "files",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("path", Text, nullable=False, unique=True),
    Column("language", Text, nullable=False),
    Column("module", Text, nullable=False, index=True),
    Column("content_hash", Text),
    Column("is_test", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("detail", Text),  # Why the file is partial or skipped.
    Column("stamp", Text),  # What the disk said of the file when it was read; NULL forces a read.
)

chunks = Table(
    "chunks",
    metadata,
    Column("id", Integer, primary_key=True),
    _reference("file_id", "files"),
    _reference("parent_id", "chunks", nullable=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False, index=True),
    Column("qualified_name", Text, nullable=False),
    Column("ordinal", Integer, nullable=False),  # Counts a file's chunks of one qualified name.
    Column("start_line", Integer, nullable=False),
    Column("end_line", Integer, nullable=False),
    Column("signature", Text),
    Column("docstring", Text),
    Column("decorators", Text),  # Dotted names as written, without arguments, one a line.
    Column("traits", Text),
    Column("chunk_id", Text, nullable=False),
)

# An FTS5 table, which SQLAlchemy can neither create nor compare, so it is kept out of `metadata`.
chunk_search = Table(
    "chunk_search",
    MetaData(),
    Column("rowid", Integer, nullable=False),  # The chunk's id.
    Column("name", Text, nullable=False),
    Column("signature", Text),
    Column("docstring", Text),
)

call_sites = Table(
    "call_sites",
    metadata,
    Column("id", Integer, primary_key=True),
    _reference("file_id", "files"),
    _reference("caller_id", "chunks"),
    Column("line", Integer, nullable=False),
    Column("col", Integer),  # Old indexes have no columns or ends.
    Column("end_line", Integer),
    Column("end_col", Integer),
    Column("name", Text, nullable=False, index=True),
    Column("syntax", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("outside_name", Text),
    Column("unresolved", Text),  # A vocabulary.Cause.
)

resolutions = Table(
    "resolutions",
    metadata,
    Column(
        "site_id",
        Integer,
        ForeignKey("call_sites.id", deferrable=True, initially="DEFERRED"),
        primary_key=True,
    ),
    Column("rank", Integer, primary_key=True),
    _reference("callee_id", "chunks"),
    Column("confidence", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("evidence", Text, nullable=False),
    Column("score", Float, nullable=False),
    _reference("via_id", "chunks", nullable=True),  # The interface method or constructed class.
    Column("collection", Text),
    Column("access", Text),
    sqlite_with_rowid=False,
)

# A class's direct bases, in order: a workspace class, or else an outside name.
bases = Table(
    "bases",
    metadata,
    _reference("file_id", "files"),
    _reference("class_id", "chunks"),
    Column("position", Integer, nullable=False),
    _reference("base_id", "chunks", nullable=True),
    Column("outside_name", Text),
)

# The definitions that a module offers by `__all__`, or a package by importing them.
exports = Table(
    "exports",
    metadata,
    _reference("file_id", "files"),
    Column("name", Text, nullable=False, index=True),
    _reference("definition_id", "chunks"),
)

# The ways in from outside: routes, commands, tasks and signals, under the declaring file.
triggers = Table(
    "triggers",
    metadata,
    _reference("file_id", "files"),
    _reference("definition_id", "chunks"),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
)

# The variables of modules and classes, and the fields of instances.
variables = Table(
    "variables",
    metadata,
    Column("id", Integer, primary_key=True),
    _reference("file_id", "files"),
    _reference("scope_id", "chunks"),  # The module or class.
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False, index=True),
    Column("qualified_name", Text, nullable=False),
    Column("line", Integer, nullable=False),  # Of its first assignment.
)

variable_uses = Table(
    "variable_uses",
    metadata,
    _reference("file_id", "files"),
    _reference("user_id", "chunks", index=False),
    _reference("variable_id", "variables", nullable=True),  # NULL if the receiver is unknown.
    Column("name", Text, nullable=False),
    Column("line", Integer, nullable=False),
    Column("col", Integer, nullable=False),
    Column("end_line", Integer, nullable=False),
    Column("access", Text, nullable=False),
    Column("confidence", Text, nullable=False),
)

# A row for each module that an import statement names: a file of the workspace, or an outside name.
imports = Table(
    "imports",
    metadata,
    _reference("file_id", "files"),
    _reference("scope_id", "chunks", index=False),  # The definition that it stands in.
    Column("line", Integer, nullable=False),
    _reference("imported_id", "files", nullable=True),
    Column("outside_name", Text),
    Column("runs", Text, nullable=False),  # A vocabulary.ImportTime.
)

# A row for each declaration of a function and each definition that it can stand for.
declarations = Table(
    "declarations",
    metadata,
    _reference("file_id", "files"),
    _reference("scope_id", "chunks"),  # The class, namespace or file that it stands in.
    Column("line", Integer, nullable=False),
    Column("end_line", Integer, nullable=False),
    _reference("definition_id", "chunks"),
)

# The calls that an old index recorded. Text only, so that they outlive every update and rebuild.
imported_edges = Table(
    "imported_edges",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("path", Text, nullable=False),
    Column("caller", Text, nullable=False),
    Column("line", Integer, nullable=False),
    Column("name", Text, nullable=False, index=True),
    Column("target", Text, nullable=False),  # The name as recorded: `extract` or `Class.extract`.
    Column("target_path", Text),
    Index("ix_imported_edges_caller", "path", "caller"),
)

# The remaining tables are private to the indexer.

properties = Table(
    "properties",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

facts = Table(
    "facts",
    metadata,
    Column("content_hash", Text, primary_key=True),
    Column("encoded", LargeBinary, nullable=False),
)

# The record: what coverage.py saw the tests run. It names nothing by row id, so it outlives every
# update and rebuild. This table has one row, if there is a record.
observed_record = Table(
    "observed_record",
    metadata,
    Column("source", Text, nullable=False),
    Column("recorded_at", Text, nullable=False),
)

observed_tests = Table(
    "observed_tests",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),  # The runner's id, without parameters.
    Column("path", Text, nullable=False),
    Column("is_collected", Boolean, nullable=False),  # The index knew of it.
    Column("is_whole", Boolean, nullable=False),  # None of its cases is known to be missing.
)

# Every file of the index at the time of the record, measured or not.
observed_files = Table(
    "observed_files",
    metadata,
    Column("path", Text, primary_key=True),
    Column("content_hash", Text),
    Column("is_measured", Boolean, nullable=False),
    Column("bindings", Text, nullable=False),  # JSON: a digest for each top-level name.
)

observed_definitions = Table(
    "observed_definitions",
    metadata,
    Column("path", Text, primary_key=True),
    Column("qualified_name", Text, primary_key=True),
    Column("ordinal", Integer, primary_key=True),
    Column("header", Text, nullable=False),  # This and the next are digests of its own source.
    Column("body", Text, nullable=False),
    Column("sharing", Text),  # How one run of it can serve several tests.
    Column("is_measured", Boolean, nullable=False),  # Any run of it would have been seen.
    Column("ran", Boolean, nullable=False),
    Column("ran_outside", Boolean, nullable=False),  # While no test was running.
    Column("ran_in_setup", Boolean, nullable=False),  # Or in teardown.
    Column("tests", LargeBinary, nullable=False),  # Bit N, little-endian, is the test at N.
    Column("served", LargeBinary, nullable=False),  # Those that may have used what it had kept.
)

# The methods that a third party's base class can call. Any other is no hook of such a base.
hooks = Table(
    "hooks",
    metadata,
    _reference("file_id", "files"),
    _reference("method_id", "chunks"),
    Column("base", Text, nullable=False),
    Column("grounds", Text, nullable=False),
)

# The installed modules that resolution asked for. One that was not found has only its name.
dependencies = Table(
    "dependencies",
    metadata,
    Column("name", Text, primary_key=True),
    Column("path", Text),
    Column("stamp", Text),
    Column("content_hash", Text),
)

# What each file tells the others: its classes' bases, the arguments that it passes, and so on.
contributions = Table(
    "contributions",
    metadata,
    _reference("file_id", "files"),
    Column("key_hash", Integer, nullable=False, index=True),
    Column("key", Text, nullable=False),
    Column("entries", LargeBinary, nullable=False),
)

# The keys that resolving a file read, as packed hashes, by the project that owns them.
reads = Table(
    "reads",
    metadata,
    _reference("file_id", "files"),
    Column("project", Text, nullable=False, index=True),
    Column("hashes", LargeBinary, nullable=False),
)
