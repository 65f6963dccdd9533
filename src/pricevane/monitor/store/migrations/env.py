"""Alembic runs this file, on the connection and inside the transaction that `upgrade` hands it."""

from alembic import context

from pricevane.monitor.store.schema import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE, transactional_ddl=True)
context.run_migrations()
