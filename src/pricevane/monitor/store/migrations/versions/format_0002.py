"""Format 0002: each price file answers for its own prices alone. Never edit this file once it is released."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _key(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "reserves",
        _key("load_id"),
        _key("series_id"),
        sa.Column("date", sa.Date, primary_key=True),
        _key("position"),
        sa.Column("price", sa.Double, nullable=False),
        sa.Column("row", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "lapsed",
        _key("lineage"),
        _key("series_id"),
        sa.Column("date", sa.Date, primary_key=True),
        sqlite_with_rowid=False,
    )
    # Format 0001 joined files of different names that looked alike.
    op.execute(
        "UPDATE loads SET lineage = (SELECT min(id) FROM loads AS same WHERE same.file = loads.file "
        "AND same.holds = 'prices') WHERE holds = 'prices'"
    )
    # Prices are repaired by the next run and not here, so that an export alone changes none.
    op.execute(
        "INSERT INTO state (name, value) SELECT 'unrepaired', 'true' "
        "WHERE EXISTS (SELECT 1 FROM loads WHERE holds = 'prices')"
    )
