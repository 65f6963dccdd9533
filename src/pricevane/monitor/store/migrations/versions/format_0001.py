"""Format 0001. A released migration is never changed."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# Each table: its key, its other required columns, and its optional ones.
_TABLES: dict[str, tuple[list[tuple[Any, str]], ...]] = {
    "runs": (
        [(sa.Integer, "id")],
        [(sa.DateTime, "started_at"), (sa.Text, "outcome release")],
        [(sa.DateTime, "finished_at"), (sa.Text, "note")],
    ),
    "state": ([(sa.Text, "name")], [(sa.JSON, "value")], []),
    "sources": (
        [(sa.Text, "name")],
        [],
        [(sa.Text, "settings"), (sa.JSON, "cursor"), (sa.DateTime, "checked_at succeeded_at"), (sa.Text, "problem")],
    ),
    "loads": (
        [(sa.Integer, "id")],
        [
            (sa.DateTime, "seen_at"),
            (sa.Text, "source holds file digest outcome"),
            (sa.Integer, "lineage"),
            (sa.BigInteger, "added revised withdrawn relabelled rejected"),
            (sa.JSON, "details"),
        ],
        [(sa.Date, "latest")],
    ),
    "series": (
        [(sa.Integer, "id")],
        [],
        [
            (sa.Text, "country region district market commodity variety grade unit price_type currency category"),
            (sa.Text, "kind"),
            (sa.Double, "latitude longitude"),
            (sa.Text, "market_id commodity_id"),
        ],
    ),
    "prices": (
        [(sa.Integer, "series_id"), (sa.Date, "date"), (sa.Integer, "load_id position")],
        [(sa.Double, "price"), (sa.Integer, "row")],
        [],
    ),
    "endings": (
        [(sa.Integer, "series_id"), (sa.Date, "date"), (sa.Integer, "load_id position")],
        [(sa.Integer, "ended_by"), (sa.Text, "status")],
        [],
    ),
    "rejects": (
        [(sa.Integer, "load_id position")],
        [(sa.Integer, "row"), (sa.Text, "reason")],
        [(sa.Text, "date price")],
    ),
    "texts": (
        [(sa.Integer, "load_id position")],
        [(sa.Text, "digest id"), (sa.DateTime, "time")],
        [(sa.Text, "title text author"), (sa.BigInteger, "followers")],
    ),
    "files": ([(sa.Integer, "load_id position")], [(sa.Text, "name"), (sa.LargeBinary, "content")], []),
    "rounds": (
        [(sa.Integer, "id")],
        [
            (sa.DateTime, "issued_at"),
            (sa.Text, "signal basis release"),
            (sa.Integer, "last_load"),
            (sa.JSON, "settings"),
        ],
        [],
    ),
    "alerts": (
        [(sa.Integer, "round_id series_id step")],
        [(sa.Date, "as_of date")],
        [
            (sa.Double, "price lower_80 upper_80 lower_95 upper_95 expected alps"),
            (sa.Text, "phase"),
            (sa.Double, "ifpa p_alert p_crisis stress_price alert_price crisis_price usual above_usual abnormal risk"),
            (sa.Double, "provisional_alps peer_gap"),
            (sa.Text, "provisional_phase"),
            (sa.Integer, "history"),
            (sa.Boolean, "doubtful"),
            (sa.Text, "model note"),
        ],
    ),
    "quality": (
        [(sa.Integer, "round_id series_id")],
        [],
        [
            (sa.Double, "dqi length completeness interval freshness duplicates count"),
            (sa.Text, "frequency"),
            (sa.Double, "interval_days"),
            (sa.Integer, "prices"),
            (sa.Date, "first_date last_date"),
            (sa.Boolean, "live"),
        ],
    ),
    "tuned": (
        [(sa.Integer, "round_id series_id")],
        [],
        [
            (sa.Text, "trend"),
            (sa.Boolean, "damped"),
            (sa.Text, "seasonal"),
            (sa.Integer, "period"),
            (sa.Boolean, "boxcox remove_bias"),
            (sa.Double, "test_rmspe validation_rmspe naive_test_rmspe naive_validation_rmspe"),
            (sa.Text, "reason frequency"),
            (sa.Date, "last_date"),
        ],
    ),
    "quotes": (
        [(sa.Integer, "round_id position")],
        [],
        [
            (sa.Text, "id"),
            (sa.DateTime, "time"),
            (sa.Text, "author commodity"),
            (sa.Double, "price"),
            (sa.Text, "unit currency status variety kind tense place"),
            (sa.Double, "low high"),
            (sa.BigInteger, "followers"),
            (sa.Text, "text_hash"),
            (sa.Boolean, "unit_stated"),
        ],
    ),
    "news": (
        [(sa.Integer, "round_id position")],
        [],
        [
            (sa.Text, "id"),
            (sa.Date, "date"),
            (sa.Text, "baskets"),
            (sa.Integer, "direction"),
            (sa.Double, "sentiment score"),
            (sa.Text, "copy_of"),
            (sa.Integer, "outlook statements"),
        ],
    ),
    "nowcasts": (
        [(sa.Integer, "round_id position")],
        [],
        [(sa.Date, "date"), (sa.Text, "commodity"), (sa.Double, "nowcast lower_80 upper_80"), (sa.Integer, "quotes")],
    ),
    "inflation": (
        [(sa.Integer, "round_id position")],
        [],
        [(sa.Date, "month"), (sa.Text, "basket"), (sa.Double, "sentiment predicted predicted_yoy"), (sa.Text, "model")],
    ),
    "digests": ([(sa.Integer, "id")], [(sa.DateTime, "made_at"), (sa.Text, "title body")], []),
    "deliveries": (
        [(sa.Integer, "digest_id"), (sa.Text, "target")],
        [],
        [(sa.DateTime, "delivered_at"), (sa.Text, "problem")],
    ),
}


def upgrade() -> None:
    for table, (key, required, optional) in _TABLES.items():
        op.create_table(
            table,
            *(
                sa.Column(name, kind, nullable=group is optional, autoincrement=False)
                for group in (key, required, optional)
                for kind, names in group
                for name in names.split()
            ),
            sa.PrimaryKeyConstraint(*(name for _, names in key for name in names.split()), name=f"pk_{table}"),
            sqlite_with_rowid=table not in ("prices", "endings"),
        )
