"""Tables that are already frames."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from pricevane.errors import InputError
from pricevane.tables.headers import NoTableError
from pricevane.tables.spellings import FIRST_YEAR, LAST_YEAR
from pricevane.tables.table import SAMPLE_ROWS, Header, Table, by_position, check_width
from pricevane.tables.text import MISSING, quoted, tidy_header

_SHOWN = 60  # characters of a bad cell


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
        frame, header = _from_pandas(data, name)
    check_width(name, frame.width)
    if not frame.height:
        raise NoTableError(f"{name} has no rows.")
    frame = by_position(frame)
    odd = [position for position, kind in enumerate(frame.dtypes) if kind in (pl.Binary, pl.Object)]
    frame = frame.with_columns(
        _from_objects(frame.to_series(at).to_list(), _place(name, header.names[at])).alias(str(at)) for at in odd
    )
    tags = [cell or "" for cell in frame.row(0)] if set(frame.dtypes) == {pl.String} else []
    if sum(tag.startswith("#") for tag in tags) > len(tags) / 2:
        frame, header, first_row = frame.slice(1), Header(header.names, header.levels, tags), first_row + 1

    def read(columns: list[str]) -> Iterator[pl.DataFrame]:
        yield frame.select(columns)

    return Table(name, stem, header, frame.head(SAMPLE_ROWS), first_row, [read])


def _from_pandas(data: Any, name: str) -> tuple[pl.DataFrame, Header]:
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
            titles.insert(0, ("",) * (depth - 1) + ("" if title is None else title,))
            columns.insert(0, pd.Series(values))

    def text(title: object) -> str:
        missing = title is None or title is pd.NA or title is pd.NaT or (isinstance(title, float) and title != title)
        return "" if missing else re.sub(r"^Unnamed: \d.*", "", tidy_header(_text(title, f"{name}: a header")))

    levels = [[text(each[level]) for each in titles] for level in range(depth)]
    names = [next(filter(None, reversed(column)), "") for column in zip(*levels, strict=True)]
    converted = {str(at): _from_column(values, _place(name, names[at])) for at, values in enumerate(columns)}
    return pl.DataFrame(converted), Header(names, levels, [""] * len(names))


def _place(name: str, header: str) -> str:
    return f"{name}: the column {quoted(header)}"


def _from_column(values: Any, place: str) -> pl.Series:
    import pandas as pd

    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    kind = values.dtype
    if isinstance(kind, pd.CategoricalDtype):
        codes = pl.Series(values.cat.codes.to_numpy()).replace(-1, None)
        return _from_column(pd.Series(kind.categories), place).gather(codes)
    if isinstance(kind, pd.PeriodDtype):
        try:
            values = values.dt.to_timestamp()
        except pd.errors.OutOfBoundsDatetime:
            return _from_objects(values.to_numpy(object, na_value=None).tolist(), place)
    elif isinstance(kind, pd.DatetimeTZDtype):
        values = values.dt.tz_localize(None)  # the local clock; polars does not know every kind of zone
    elif isinstance(kind, np.dtype) and kind.kind in "iuf":
        # polars takes neither long floats nor the other byte order.
        return pl.Series(values.to_numpy(f"{kind.kind}{min(max(kind.itemsize, 4), 8)}"), nan_to_null=True)
    elif kind.kind in "cSV" or kind == np.dtype(object) or isinstance(kind, pd.IntervalDtype):
        return _from_objects(values.to_numpy(object, na_value=None).tolist(), place)
    try:
        return pl.Series(pl.from_pandas(values.reset_index(drop=True).rename("values")))
    except (ImportError, UnicodeError, pl.exceptions.PolarsError):  # without pyarrow, polars takes only NumPy's types
        return _from_objects(values.to_numpy(object, na_value=None).tolist(), place)


def _are_years(index: Any) -> bool:
    return bool(index.min() >= FIRST_YEAR and index.max() <= LAST_YEAR)


def _from_objects(values: list[Any], place: str) -> pl.Series:
    """A column that may hold anything. Fractions stay numbers, so that 1.250 is never taken for 1250."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        with suppress(UnicodeError):  # else the cell is found and named below
            return pl.Series(values, dtype=pl.String)
    if any(issubclass(kind, float | Decimal) for kind in kinds):
        others = (each for each in values if not isinstance(each, Real | Decimal))
        if all(str(each).strip().lower() in MISSING for each in others):
            with suppress(OverflowError, ValueError):
                numbers = [float(each) if isinstance(each, Real | Decimal) else None for each in values]
                return pl.Series(numbers, dtype=pl.Float64)
    return pl.Series([None if each is None else _text(each, place) for each in values], dtype=pl.String)


def _text(value: object, place: str) -> str:
    try:
        text = value.decode() if isinstance(value, bytes | bytearray) else str(value)
        text.encode()
    except UnicodeError:
        shown = ascii(value)[:_SHOWN]
        raise InputError(
            f"{place} holds {shown}, which is not valid text. Decode it with its right encoding."
        ) from None
    return text
