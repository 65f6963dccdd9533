"""One connection to the store: transactions, single rows, and whole frames in bulk."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, date, datetime
from typing import Any

import polars as pl
import polars.selectors as cs
from sqlalchemy import Connection, Executable, Row, Select, Table, bindparam, func, select

from pricevane.monitor.store import schema

_BATCH_ROWS = 100_000
_TYPES: dict[type, pl.DataType] = {
    int: pl.Int64(),
    float: pl.Float64(),
    str: pl.String(),
    bool: pl.Boolean(),
    date: pl.Date(),
    datetime: pl.Datetime("us"),
}
_SQLITE_TIME = "%Y-%m-%d %H:%M:%S%.6f"  # as SQLAlchemy writes it


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


class Store:
    """A call outside `transaction` is a transaction of its own."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.embedded = connection.dialect.name == "sqlite"

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and inside another transaction too."""
        with self.connection.begin_nested() if self.connection.in_transaction() else self.connection.begin():
            yield

    def _joined(self) -> AbstractContextManager[None]:
        return nullcontext() if self.connection.in_transaction() else self.transaction()

    def execute(self, statement: Executable) -> None:
        with self._joined():
            self.connection.execute(statement)

    def rows(self, query: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        with self._joined():
            return self.connection.execute(query).all()

    def value(self, query: Executable) -> Any:
        with self._joined():
            return self.connection.scalar(query)

    def next_id(self, table: Table) -> int:
        return int(self.value(select(func.max(table.c.id))) or 0) + 1

    def add(self, table: Table, **values: object) -> int:
        """Insert a row under the next `id`, and return that."""
        number = self.next_id(table)
        self.execute(table.insert().values(id=number, **values))
        return number

    def put(self, table: Table, name: str, **values: object) -> None:
        """Set some columns of the row with this `name`, which is made if need be."""
        with self._joined():
            if not self.connection.execute(table.update().filter_by(name=name).values(values)).rowcount:
                self.connection.execute(table.insert().values(name=name, **values))

    def recall(self, name: str) -> Any:
        return self.value(select(schema.state.c.value).filter_by(name=name))

    def remember(self, name: str, value: object) -> None:
        self.put(schema.state, name, value=value)

    def append(self, table: Table, frame: pl.DataFrame, **constants: int) -> None:
        """Insert the table's columns of `frame`. Rows go straight to the driver, several times faster than as dicts."""
        types = {each.name: _TYPES[each.type.python_type] for each in table.columns}
        frame = frame.with_columns(**{name: pl.lit(value) for name, value in constants.items()})
        quote = self.connection.dialect.identifier_preparer.quote_identifier
        target = f"{quote(table.name)} ({', '.join(map(quote, types))})"
        with self._joined():
            for part in frame.select(*types).iter_slices(_BATCH_ROWS):
                # PostgreSQL holds no NUL in text and SQLite no NaN, and the two must agree.
                batch = part.cast(pl.Schema(types)).with_columns(
                    cs.string().str.replace_all("\0", "", literal=True), cs.float().fill_nan(None)
                )
                (self._insert if self.embedded else self._copy)(target, batch)

    def remove(self, table: Table, frame: pl.DataFrame) -> None:
        """Delete the rows whose keys `frame` has."""
        statement = table.delete().where(*(each == bindparam(each.name) for each in table.primary_key))
        with self._joined():
            for part in frame.select(table.primary_key.columns.keys()).iter_slices(_BATCH_ROWS):
                self.connection.execute(statement, part.to_dicts())

    def _insert(self, target: str, batch: pl.DataFrame) -> None:
        batch = batch.with_columns(cs.date().cast(pl.String), cs.datetime().dt.to_string(_SQLITE_TIME))
        statement = f"INSERT INTO {target} VALUES ({', '.join('?' * batch.width)})"
        self._cursor().executemany(statement, zip(*(column.to_list() for column in batch), strict=True))

    def _copy(self, target: str, batch: pl.DataFrame) -> None:
        with self._cursor().copy(f"COPY {target} FROM STDIN (FORMAT csv)") as copy:
            copy.write(batch.write_csv(include_header=False, quote_style="non_numeric"))

    def _cursor(self) -> Any:
        return self.connection.connection.cursor()

    def frame(self, query: Select[Any] | Table) -> pl.DataFrame:
        """A query's rows, or a table's in the order of its key."""
        if isinstance(query, Table):
            query = select(query).order_by(*query.primary_key)
        types = {name: _TYPES[each.type.python_type] for name, each in query.selected_columns.items()}
        # SQLite gives dates and times as text, and truth as a number.
        stand_ins = {pl.Date(): pl.String(), pl.Datetime("us"): pl.String(), pl.Boolean(): pl.Int64()}
        given = {name: stand_ins.get(kind, kind) if self.embedded else kind for name, kind in types.items()}
        written = {name: kind for name, kind in types.items() if given[name] == pl.String != kind}
        parsed = [
            pl.col(name).str.to_date("%Y-%m-%d") if kind == pl.Date else pl.col(name).str.to_datetime(_SQLITE_TIME)
            for name, kind in written.items()
        ]
        parts = [pl.DataFrame(schema=types)]
        with self._joined(), self.connection.execute(query) as result:
            while rows := result.cursor.fetchmany(_BATCH_ROWS):
                part = pl.DataFrame(rows, given, orient="row")
                parts.append(part.with_columns(parsed).cast(pl.Schema(types)))
        return pl.concat(parts, rechunk=True)
