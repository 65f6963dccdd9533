"""A unit, currency or price type that both a column and the price's header give."""

import polars as pl

from pricevane.prices.reading.measures import is_sign_of
from pricevane.prices.reading.meetings import find_meetings
from pricevane.prices.schema import KEY
from pricevane.tables.text import folded

_SPARE_ROLES = ("variety", "grade")


def settle(labels: pl.DataFrame, own: pl.Series, rows: pl.DataFrame) -> pl.DataFrame:
    """`labels` have the header's word for one role, and `own` is what their rows say of it.

    The header stands, as "Price (USD)" does beside a local currency, unless that would run two series together.
    """
    role, header = own.name, labels[own.name]
    signs = pl.DataFrame({"header": header, "own": own}).drop_nulls().unique()
    if role == "currency" and all(is_sign_of(*pair) for pair in signs.iter_rows()):
        return labels.with_columns(own.fill_null(header))
    met = find_meetings(pl.select(folded(pl.lit(own))).to_series(), labels.select(KEY), rows).values()
    if header.n_unique() == 1 and any(each.far_apart for each in met):
        return labels.with_columns(own.fill_null(header))
    if not any(each.clashes for each in met):
        return labels
    # A price per kg of rice by the bag is not that of loose rice.
    free = next((each for each in _SPARE_ROLES if labels[each].null_count() == labels.height), _SPARE_ROLES[-1])
    return labels.with_columns(pl.concat_str(free, own, separator=", ", ignore_nulls=True).replace("", None))
