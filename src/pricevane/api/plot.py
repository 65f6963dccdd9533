"""pricevane.plot"""

from typing import TYPE_CHECKING

import altair as alt
import polars as pl

from pricevane.bulletin.plots import plot_table
from pricevane.errors import InputError, require_between, require_extra
from pricevane.parallel.forks import refuse_fork
from pricevane.tables.frames import is_frame

if TYPE_CHECKING:
    import pandas as pd


def plot(result: "pl.DataFrame | pl.LazyFrame | pd.DataFrame", *, most: int = 6) -> alt.TopLevelMixin:
    """An Altair chart of any result table: a notebook shows it, and `.save("chart.png")` writes it.

    A table over time gives a line chart for each of its first `most` series. Any other gives bars, in its own order.
    """
    refuse_fork()
    require_between("most", most, 1, 100)
    if not is_frame(result):
        raise InputError(f"plot was given a {type(result).__name__}. Give a result, as in plot(forecast(prices)).")
    if not isinstance(result, pl.DataFrame | pl.LazyFrame):
        require_extra("pandas", "pyarrow", "Drawing a pandas frame")
        result = pl.from_pandas(result)
    table = result.lazy().collect()
    if not table.height:
        raise InputError("The table has no rows to draw. Check the filter that made it.")
    return plot_table(table, most)
