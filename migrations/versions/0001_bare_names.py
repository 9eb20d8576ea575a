"""The bare-name layout: chunks, and edges from a caller to a name."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    # "CGix" in the file's header marks an index as ours even when its tables are unreadable.
    op.execute("PRAGMA application_id = 0x43476978")
    op.create_table(
        "chunks",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("language", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False, index=True),
        sa.Column("parent_name", sa.Text),
        sa.Column("start_line", sa.Integer, nullable=False),
        sa.Column("end_line", sa.Integer, nullable=False),
    )
    op.create_table(
        "edges",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("caller_id", sa.Integer, sa.ForeignKey("chunks.id"), nullable=False),
        sa.Column("line", sa.Integer, nullable=False),
        # `extract`. Later writers sometimes knew more: `Class.extract`, or even its file.
        sa.Column("callee_name", sa.Text, nullable=False, index=True),
        sa.Column("callee_path", sa.Text),
    )


def downgrade() -> None:
    op.drop_table("edges")
    op.drop_table("chunks")
