"""Tables that are already frames."""

import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from numbers import Real
from typing import Any

import polars as pl

from pricevane.tables.headers import NoTableError
from pricevane.tables.spellings import FIRST_YEAR, LAST_YEAR
from pricevane.tables.table import SAMPLE_ROWS, Header, Table, by_position, check_width
from pricevane.tables.text import MISSING, tidy_header


def is_frame(data: object) -> bool:
    pandas = sys.modules.get("pandas")  # whoever holds a pandas frame has imported it
    return isinstance(data, pl.DataFrame | pl.LazyFrame) or bool(
        pandas and isinstance(data, pandas.DataFrame | pandas.Series)
    )


def open_frame(data: Any, name: str = "the frame", stem: str = "", first_row: int = 0) -> Table:
    """A polars or pandas frame as a table."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        frame = data.collect() if isinstance(data, pl.LazyFrame) else data
        header = Header.plain([tidy_header(each) for each in frame.columns])
    else:
        frame, header = _from_pandas(data)
    check_width(name, frame.width)
    if not frame.height:
        raise NoTableError(f"{name} has no rows.")
    frame = by_position(frame)
    tags = [cell or "" for cell in frame.row(0)] if set(frame.dtypes) == {pl.String} else []
    if sum(tag.startswith("#") for tag in tags) > len(tags) / 2:
        frame, header, first_row = frame.slice(1), Header(header.names, header.levels, tags), first_row + 1

    def read(columns: list[str]) -> Iterator[pl.DataFrame]:
        yield frame.select(columns)

    return Table(name, stem, header, frame.head(SAMPLE_ROWS), first_row, [read])


def _from_pandas(data: Any) -> tuple[pl.DataFrame, Header]:
    import pandas as pd

    frame = data.to_frame("value" if data.name is None else data.name) if isinstance(data, pd.Series) else data
    depth = frame.columns.nlevels
    titles = [each if depth > 1 else (each,) for each in frame.columns]
    columns = [frame.iloc[:, position] for position in range(frame.shape[1])]
    for level, title in reversed(list(enumerate(frame.index.names))):
        values = frame.index.get_level_values(level)
        counts_rows = title is None and pd.api.types.is_integer_dtype(values)
        if counts_rows and isinstance(data, pd.Series) and len(values) and _are_years(values):
            counts_rows, title = False, "year"  # a series has nowhere else to keep its dates
        if not counts_rows and (title is None or depth > 1 or title not in frame.columns):
            titles.insert(0, ("",) * (depth - 1) + (title or "",))
            columns.insert(0, pd.Series(values))

    def convert(values: Any) -> pl.Series:
        if isinstance(values.dtype, pd.SparseDtype):
            values = values.sparse.to_dense()
        if isinstance(values.dtype, pd.PeriodDtype):
            values = values.dt.to_timestamp()
        elif isinstance(values.dtype, pd.DatetimeTZDtype):
            values = values.dt.tz_localize(None)  # the local clock; polars does not know every kind of zone
        elif values.dtype.kind == "c":
            values = values.astype("string")
        elif values.dtype == object or isinstance(values.dtype, pd.CategoricalDtype):
            values = _numbers_or_text(values.astype(object))
        try:
            return pl.Series(pl.from_pandas(values.reset_index(drop=True).rename("values")))
        except ImportError:  # without pyarrow, polars takes only NumPy's types
            return pl.Series(values.to_numpy(object, na_value=None).tolist())

    levels = [
        [re.sub(r"^Unnamed: \d.*", "", tidy_header(str(each[level]))) for each in titles] for level in range(depth)
    ]
    names = [next(filter(None, reversed(column)), "") for column in zip(*levels, strict=True)]
    converted = pl.DataFrame({str(position): convert(values) for position, values in enumerate(columns)})
    return converted, Header(names, levels, [""] * len(names))


def _are_years(index: Any) -> bool:
    return bool(index.min() >= FIRST_YEAR and index.max() <= LAST_YEAR)


def _numbers_or_text(values: Any) -> Any:
    """A pandas column that may hold anything. Fractions stay numbers, so that 1.250 is never taken for 1250."""
    kinds = set(map(type, values.dropna()))
    if any(issubclass(kind, float | Decimal) for kind in kinds):
        is_number = values.map(lambda each: isinstance(each, Real | Decimal))
        if all(str(each).strip().lower() in MISSING for each in values[~is_number]):
            return values.where(is_number).astype(float)
    return values.astype("string")
