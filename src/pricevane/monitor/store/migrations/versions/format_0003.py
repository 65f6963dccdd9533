"""Format 0003: alerts have their signal and the chance of a surge. Never edit this file once it is released."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # They stay empty in earlier rounds, which are kept as they were issued.
    for name in ("signal", "signal_reason"):
        op.add_column("alerts", sa.Column(name, sa.Text))
    for name in ("signal_usual", "signal_gap", "p_high", "p_surge"):
        op.add_column("alerts", sa.Column(name, sa.Double))
