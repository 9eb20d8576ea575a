"""Qualified chunks, call sites and their resolutions, in place of edges to bare names.

Every file of the old layout becomes a `legacy` file, which the next update indexes afresh if its
source exists. Every edge also goes to `imported_edges`, which no update touches.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, groupby
from pathlib import PurePosixPath
from typing import Any

import sqlalchemy as sa
from alembic import op

from indexer.store.terms import searchable

revision = "0002"
down_revision = "0001"

MODULE = "<module>"

CALL_EDGES = """CREATE VIEW call_edges AS
SELECT site.id AS site_id, file.path AS path, site.line AS line, site.col AS col,
    site.end_line AS end_line, site.end_col AS end_col, site.name AS name,
    site.syntax AS syntax, site.kind AS kind,
    caller.qualified_name AS caller, caller.chunk_id AS caller_chunk_id,
    callee_file.path AS callee_path, callee.qualified_name AS callee,
    callee.chunk_id AS callee_chunk_id, resolution.confidence AS confidence,
    resolution.reason AS reason, resolution.evidence AS evidence, resolution.score AS score
FROM resolutions AS resolution
JOIN call_sites AS site ON site.id = resolution.site_id
JOIN files AS file ON file.id = site.file_id
JOIN chunks AS caller ON caller.id = site.caller_id
JOIN chunks AS callee ON callee.id = resolution.callee_id
JOIN files AS callee_file ON callee_file.id = callee.file_id"""


def upgrade() -> None:
    chunks = _rows("SELECT * FROM chunks ORDER BY path, start_line, end_line DESC, id")
    edges = _rows("SELECT * FROM edges ORDER BY id")
    op.drop_table("edges")
    op.drop_table("chunks")
    _create_public_tables()
    _create_private_tables()
    op.execute(CALL_EDGES)
    op.execute("CREATE VIRTUAL TABLE chunk_search USING fts5(name, signature, docstring)")
    _convert(chunks, edges)


def downgrade() -> None:
    chunks = _rows(
        """SELECT chunks.id, path, language, kind, name, start_line, end_line,
            nullif(substr(qualified_name, 1, max(length(qualified_name) - length(name) - 1, 0)), '')
                AS parent_name
        FROM chunks JOIN files ON files.id = file_id"""
    )
    # A site that came from an old index gets back what that index knew of its target.
    edges = _rows(
        """SELECT DISTINCT site.id AS site_id, site.caller_id, site.line,
            coalesce(old.target, site.name) AS callee_name, old.target_path AS callee_path
        FROM call_sites AS site
        JOIN files ON files.id = site.file_id
        JOIN chunks ON chunks.id = site.caller_id
        LEFT JOIN imported_edges AS old ON files.status = 'legacy' AND old.path = files.path
            AND old.caller = chunks.qualified_name AND old.line = site.line AND old.name = site.name
        WHERE site.syntax = 'call' ORDER BY site.id"""
    )
    op.execute("DROP VIEW call_edges")
    for table in (
        *("chunk_search", "reads", "contributions", "facts", "properties", "imported_edges"),
        *("exports", "bases", "resolutions", "call_sites", "chunks", "files"),
    ):
        op.drop_table(table)
    op.create_table(
        "chunks",
        _id(),
        *_required(sa.Text, "path", "language", "kind"),
        sa.Column("name", sa.Text, nullable=False, index=True),
        sa.Column("parent_name", sa.Text),
        *_required(sa.Integer, "start_line", "end_line"),
    )
    op.create_table(
        "edges",
        _id(),
        sa.Column("caller_id", sa.Integer, sa.ForeignKey("chunks.id"), nullable=False),
        *_required(sa.Integer, "line"),
        sa.Column("callee_name", sa.Text, nullable=False, index=True),
        sa.Column("callee_path", sa.Text),
    )
    _insert("chunks", "id path language kind name parent_name start_line end_line", chunks)
    _insert("edges", "caller_id line callee_name callee_path", edges)


def _create_public_tables() -> None:
    op.create_table(
        "files",
        _id(),
        sa.Column("path", sa.Text, nullable=False, unique=True),
        *_required(sa.Text, "language"),
        sa.Column("module", sa.Text, nullable=False, index=True),
        sa.Column("content_hash", sa.Text),
        *_required(sa.Boolean, "is_test"),
        *_required(sa.Text, "status"),
        *_optional(sa.Text, "detail", "stamp"),
    )
    op.create_table(
        "chunks",
        _id(),
        _reference("file_id", "files"),
        _reference("parent_id", "chunks", nullable=True),
        *_required(sa.Text, "kind"),
        sa.Column("name", sa.Text, nullable=False, index=True),
        *_required(sa.Text, "qualified_name"),
        *_required(sa.Integer, "ordinal", "start_line", "end_line"),
        *_optional(sa.Text, "signature", "docstring", "decorators", "traits"),
        *_required(sa.Text, "chunk_id"),
    )
    op.create_table(
        "call_sites",
        _id(),
        _reference("file_id", "files"),
        _reference("caller_id", "chunks"),
        *_required(sa.Integer, "line"),
        *_optional(sa.Integer, "col", "end_line", "end_col"),
        sa.Column("name", sa.Text, nullable=False, index=True),
        *_required(sa.Text, "syntax", "kind"),
        *_optional(sa.Text, "outside_name", "unresolved"),
    )
    op.create_table(
        "resolutions",
        sa.Column("site_id", sa.Integer, _key("call_sites"), primary_key=True),
        sa.Column("rank", sa.Integer, primary_key=True),
        _reference("callee_id", "chunks"),
        *_required(sa.Text, "confidence", "reason", "evidence"),
        *_required(sa.Float, "score"),
        _reference("via_id", "chunks", nullable=True),
        *_optional(sa.Text, "collection", "access"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "bases",
        _reference("file_id", "files"),
        _reference("class_id", "chunks"),
        *_required(sa.Integer, "position"),
        _reference("base_id", "chunks", nullable=True),
        sa.Column("outside_name", sa.Text),
    )
    op.create_table(
        "exports",
        _reference("file_id", "files"),
        sa.Column("name", sa.Text, nullable=False, index=True),
        _reference("definition_id", "chunks"),
    )
    op.create_table(
        "imported_edges",
        _id(),
        *_required(sa.Text, "path", "caller"),
        *_required(sa.Integer, "line"),
        sa.Column("name", sa.Text, nullable=False, index=True),
        *_required(sa.Text, "target"),
        sa.Column("target_path", sa.Text),
    )
    op.create_index("ix_imported_edges_caller", "imported_edges", ["path", "caller"])


def _create_private_tables() -> None:
    op.create_table(
        "properties", sa.Column("name", sa.Text, primary_key=True), *_required(sa.Text, "value")
    )
    op.create_table(
        "facts",
        sa.Column("content_hash", sa.Text, primary_key=True),
        *_required(sa.LargeBinary, "encoded"),
    )
    op.create_table(
        "contributions",
        _reference("file_id", "files"),
        sa.Column("key_hash", sa.Integer, nullable=False, index=True),
        *_required(sa.Text, "key"),
        *_required(sa.LargeBinary, "entries"),
    )
    op.create_table(
        "reads",
        _reference("file_id", "files"),
        sa.Column("project", sa.Text, nullable=False, index=True),
        *_required(sa.LargeBinary, "hashes"),
    )


Row = dict[str, Any]


def _convert(old_chunks: list[Row], edges: list[Row]) -> None:
    files: list[Row] = []
    chunks: list[Row] = []
    spare_ids = count(max((chunk["id"] for chunk in old_chunks), default=0) + 1)
    for path, group in groupby(old_chunks, key=lambda chunk: chunk["path"]):
        members = list(group)
        files.append(_file(len(files) + 1, path, members[0]["language"]))
        chunks += _qualify(files[-1], members, spare_ids)

    callers = {chunk["id"]: chunk for chunk in chunks}
    sites: dict[tuple[int, int, str], Row] = {}
    # An edge whose caller is no chunk has no file or name, so there is nothing to keep of it.
    edges = [edge for edge in edges if edge["caller_id"] in callers]
    for edge in edges:
        caller = callers[edge["caller_id"]]
        target = edge["callee_name"]
        edge.update(target=target, target_path=edge["callee_path"], name=target.split(".")[-1])
        edge.update(path=caller["path"], file_id=caller["file_id"], caller=caller["qualified_name"])
        # Writers that knew of several candidates stored an edge for each: they are one call.
        site = edge | {"id": len(sites) + 1, "syntax": "call", "kind": "unknown"}
        site = sites.setdefault((caller["id"], edge["line"], edge["name"]), site)
        site["unresolved"] = "bare_name"
        edge["site_id"] = site["id"]

    _insert("files", "id path language module is_test status detail", files)
    _insert(
        "chunks",
        "id file_id parent_id kind name qualified_name ordinal start_line end_line chunk_id",
        chunks,
    )
    words = [{"rowid": chunk["id"], "name": searchable(chunk["words"])} for chunk in chunks]
    _insert("chunk_search", "rowid name", words)
    _insert("call_sites", "id file_id caller_id line name syntax kind unresolved", sites.values())
    _insert("imported_edges", "path caller line name target target_path", edges)
    _link(chunks, edges)


def _file(file_id: int, path: str, language: str) -> Row:
    *folders, last = path.split("/")
    stem = PurePosixPath(last).stem
    parts = [*folders] if stem == "__init__" and folders else [*folders, stem]
    return {
        "id": file_id,
        "path": path,
        "language": language,
        "module": ".".join(parts).removeprefix("src."),
        "is_test": not {"test", "tests"}.isdisjoint(folders)
        or stem.startswith("test_")
        or stem.endswith("_test")
        or stem in ("conftest", "tests"),
        "status": "legacy",
        "detail": "known only from an old index, so its calls are matched by name",
    }


def _qualify(file: Row, chunks: list[Row], spare_ids: Iterator[int]) -> list[Row]:
    """Give one file's chunks, which are in line order, their qualified names and parents."""
    module = next((chunk for chunk in chunks if chunk["kind"] == "module"), None)
    definitions = [chunk for chunk in chunks if chunk is not module]
    last_line = max(chunk["end_line"] for chunk in chunks)
    module = module or {"id": next(spare_ids), "kind": "module"}
    module.update(name=MODULE, qualified_name=MODULE, start_line=1, end_line=last_line)
    module.update(parent_id=None, words=file["module"])

    named: dict[str, Row] = {}
    classes: list[Row] = []
    for chunk in definitions:
        parent_name = chunk["parent_name"]
        if parent_name is None and chunk["kind"] == "method":
            # Classes are in line order, so the last that reaches this far is the innermost.
            around = (one for one in reversed(classes) if one["end_line"] >= chunk["end_line"])
            parent_name = next((one["qualified_name"] for one in around), None)
        qualified_name = f"{parent_name}.{chunk['name']}" if parent_name else chunk["name"]
        chunk.update(qualified_name=qualified_name, words=qualified_name)
        chunk["parent_id"] = named.get(parent_name, module)["id"]
        named[qualified_name] = chunk
        if chunk["kind"] == "class":
            classes.append(chunk)

    seen: Counter[str] = Counter()
    for chunk in module, *definitions:
        chunk.update(path=file["path"], file_id=file["id"], ordinal=seen[chunk["qualified_name"]])
        chunk["chunk_id"] = "{path}:{start_line}-{end_line}:{kind}:{qualified_name}".format(**chunk)
        seen[chunk["qualified_name"]] += 1
    return [module, *definitions]


def _link(chunks: list[Row], edges: list[Row]) -> None:
    """Match each edge by file and name, else by qualified name, else by bare name."""
    by_qualified_name: dict[str, list[Row]] = {}
    by_name: dict[str, list[Row]] = {}
    for chunk in chunks:
        by_qualified_name.setdefault(chunk["qualified_name"], []).append(chunk)
        by_name.setdefault(chunk["name"], []).append(chunk)

    candidates: dict[int, dict[int, str]] = {}
    for edge in edges:
        named = by_name.get(edge["name"], [])
        qualified = by_qualified_name.get(edge["target"], [])
        if edge["target_path"] is not None:
            matches = [chunk for chunk in qualified if chunk["path"] == edge["target_path"]]
        else:
            matches = qualified if "." in edge["target"] else []
        found = candidates.setdefault(edge["site_id"], {})
        for chunk in matches or named:
            if chunk["id"] not in found or matches:
                found[chunk["id"]] = "probable" if matches else "possible"

    rows: list[tuple[int, int, int, str, float]] = []
    for site_id, found in candidates.items():
        score = round(0.5 / max(len(found), 1), 4)
        rows += [(site_id, rank, *pair, score) for rank, pair in enumerate(found.items())]
    if rows:
        # Common names make this the bulk of the work, and sorting once beats keeping an index.
        op.drop_index("ix_resolutions_callee_id")
        op.get_bind().exec_driver_sql(
            "INSERT INTO resolutions (site_id, rank, callee_id, confidence, score, reason,"
            " evidence) VALUES (?, ?, ?, ?, ?, 'bare_name', 'name')",
            rows,
        )
        op.create_index("ix_resolutions_callee_id", "resolutions", ["callee_id"])


def _rows(query: str) -> list[Row]:
    return [dict(row) for row in op.get_bind().exec_driver_sql(query).mappings()]


def _insert(table: str, columns: str, rows: Iterable[Row]) -> None:
    names = columns.split()
    values = [tuple(row[name] for name in names) for row in rows]
    if values:
        marks = ", ".join("?" * len(names))
        statement = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({marks})"
        op.get_bind().exec_driver_sql(statement, values)


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def _key(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", deferrable=True, initially="DEFERRED")


def _reference(name: str, table: str, *, nullable: bool = False) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, _key(table), nullable=nullable, index=True)


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]
