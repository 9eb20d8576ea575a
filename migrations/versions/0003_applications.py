"""Triggers, variables and their uses, imports, declarations, hooks, dependencies, observed runs.

The new tables start empty. The next update fills the graph's, as it rebuilds what other code wrote.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "triggers",
        _reference("file_id", "files"),
        _reference("definition_id", "chunks"),
        *_required(sa.Text, "kind", "name"),
    )
    op.create_table(
        "variables",
        sa.Column("id", sa.Integer, primary_key=True),
        _reference("file_id", "files"),
        _reference("scope_id", "chunks"),
        *_required(sa.Text, "kind"),
        sa.Column("name", sa.Text, nullable=False, index=True),
        *_required(sa.Text, "qualified_name"),
        *_required(sa.Integer, "line"),
    )
    op.create_table(
        "variable_uses",
        _reference("file_id", "files"),
        _reference("user_id", "chunks", index=False),
        _reference("variable_id", "variables", nullable=True),
        *_required(sa.Text, "name"),
        *_required(sa.Integer, "line", "col", "end_line"),
        *_required(sa.Text, "access", "confidence"),
    )
    op.create_table(
        "imports",
        _reference("file_id", "files"),
        _reference("scope_id", "chunks", index=False),
        *_required(sa.Integer, "line"),
        _reference("imported_id", "files", nullable=True),
        sa.Column("outside_name", sa.Text),
        *_required(sa.Text, "runs"),
    )
    op.create_table(
        "declarations",
        _reference("file_id", "files"),
        _reference("scope_id", "chunks"),
        *_required(sa.Integer, "line", "end_line"),
        _reference("definition_id", "chunks"),
    )
    op.create_table(
        "hooks",
        _reference("file_id", "files"),
        _reference("method_id", "chunks"),
        *_required(sa.Text, "base", "grounds"),
    )
    op.create_table(
        "dependencies",
        sa.Column("name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("path", "stamp", "content_hash")),
    )
    op.create_table("observed_record", *_required(sa.Text, "source", "recorded_at"))
    op.create_table(
        "observed_tests",
        sa.Column("position", sa.Integer, primary_key=True),
        *_required(sa.Text, "name", "path"),
        *_required(sa.Boolean, "is_collected", "is_whole"),
    )
    op.create_table(
        "observed_files",
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("content_hash", sa.Text),
        *_required(sa.Boolean, "is_measured"),
        *_required(sa.Text, "bindings"),
    )
    op.create_table(
        "observed_definitions",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("path", "qualified_name")),
        sa.Column("ordinal", sa.Integer, primary_key=True),
        *_required(sa.Text, "header", "body"),
        sa.Column("sharing", sa.Text),
        *_required(sa.Boolean, "is_measured", "ran", "ran_outside", "ran_in_setup"),
        *_required(sa.LargeBinary, "tests", "served"),
    )


def downgrade() -> None:
    for part in "definitions", "files", "tests", "record":
        op.drop_table(f"observed_{part}")
    op.drop_table("declarations")
    for table in "dependencies", "hooks", "imports", "variable_uses", "variables", "triggers":
        op.drop_table(table)


def _reference(
    name: str, table: str, *, nullable: bool = False, index: bool = True
) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", deferrable=True, initially="DEFERRED")
    return sa.Column(name, sa.Integer, key, nullable=nullable, index=index)


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]
