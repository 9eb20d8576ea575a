"""Run revisions on the connection that `indexer.store.revisions` supplies.

Invariant: the caller owns the transaction, so a failure undoes every revision of the run.
"""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
