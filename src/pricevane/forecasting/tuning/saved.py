"""From `tune`'s table, as a file or a frame, to the model that uses it."""

import logging
from dataclasses import dataclass
from typing import Any

import polars as pl

from pricevane.errors import InputError, keyword
from pricevane.forecasting.tuning.grid import AXES, read_value
from pricevane.models.holt_winters import HoltWinters, Setting
from pricevane.prices.reading.identity import match_series
from pricevane.prices.schema import KEY, PriceTable
from pricevane.tables.columns import Synonyms
from pricevane.tables.dates import parse_dates
from pricevane.tables.reading import read_roles
from pricevane.tables.table import ROW
from pricevane.tables.text import folded
from pricevane.tables.writing import as_written

_COLUMNS = Synonyms({name: [name] for name in (*KEY, *AXES, "frequency", "last_date")})
_FIX = "Give the table that pricevane tune writes by default."
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedSettings:
    """One row per tuned series: the `labels` that the table has, `frequency`, `last_date`, ROW."""

    name: str
    labels: list[str]
    rows: pl.DataFrame
    by_row: dict[int, Setting]

    @classmethod
    def read(cls, source: Any, *, date_order: str | None = None, **reading: Any) -> "SavedSettings":
        table, cells = read_roles(source, _COLUMNS, **reading)
        if missing := [axis for axis in AXES if axis not in cells]:
            raise InputError(f"{table.name} has no column {missing[0]}, so it holds no settings. {_FIX}")
        rows = cells.with_columns(as_written(each) for each in cells.drop(ROW))
        rows = rows.with_columns(
            pl.lit(None, pl.String).alias(name) for name in {"frequency", "last_date"} - {*rows.columns}
        )
        rows = rows.filter(pl.any_horizontal(pl.col(AXES).is_not_null()))  # the others could not be tuned
        labels = [name for name in KEY if name in cells]
        rows = rows.with_columns(
            parse_dates(rows["last_date"], name=table.name, rows=rows[ROW], order=date_order).alias("last_date"),
            folded(pl.col("frequency")),
        )
        for row in rows.filter(~pl.struct(pl.lit(0), *labels).is_first_distinct())[ROW].head(1):
            raise InputError(f"{table.name}, row {row}: this series has a setting on an earlier row too. {_FIX}")
        by_row = {row[ROW]: _setting(row, f"{table.name}, row {row[ROW]}:") for row in rows.iter_rows(named=True)}
        return cls(table.name, labels, rows, by_row)

    def model(self, prices: PriceTable) -> HoltWinters:
        """A period means nothing at another frequency, so a setting holds only at the one it was tuned at."""
        live = prices.series.filter("live")
        found = (
            match_series(live, self.rows, self.labels) if self.labels else pl.zeros(live.height, pl.UInt32, eager=True)
        )
        named = live.select("series", "as_of", now="frequency", position=found).join(
            self.rows.select("frequency", "last_date", ROW).with_row_index("position"),
            on="position",
            maintain_order="left",
        )
        for row in named.filter(pl.col("last_date") > pl.col("as_of")).head(1).iter_rows(named=True):
            raise InputError(
                f"{self.name}, row {row[ROW]}: this setting was tuned on prices up to {row['last_date']}, which were "
                f"not known on {row['as_of']}. Tune again with {keyword(as_of=str(row['as_of']))}."
            )
        usable = named.filter(pl.col("frequency").fill_null(pl.col("now")) == pl.col("now"))
        other = named.join(usable, on="series", how="anti", maintain_order="left")
        hint = f" {other.height} were tuned at another frequency: add {keyword(frequency=other['frequency'].first())}."
        hint = hint if other.height else ""
        if not usable.height:
            raise InputError(f"{self.name} has a setting for no live series.{hint or ' Tune these prices first.'}")
        if without := live.height - usable.height:
            told = "%d of %d series have no setting in %s. They get the default one, as model holt-winters-default.%s"
            log.warning(told, without, live.height, self.name, hint)
        return HoltWinters(tuned={series: self.by_row[row] for series, row in usable.select("series", ROW).iter_rows()})


def _setting(row: dict[str, Any], where: str) -> Setting:
    values = {axis: read_value(axis, row[axis], f"{where} {axis}") for axis in AXES if axis != "period"}
    if values["seasonal"] != "none":
        values["period"] = read_value("period", row["period"], f"{where} period")
    if not (setting := Setting(**values)).possible:
        raise InputError(f"{where} damped is true, but there is no trend to damp. Write false, or give a trend.")
    return setting
