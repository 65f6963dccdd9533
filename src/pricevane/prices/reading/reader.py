"""From files or a frame, and the options for reading them, to the layout of each table. Prices and indices share it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import IOBase
from os import PathLike
from typing import TypeVar

from pricevane.errors import InputError, keyword, require_choice
from pricevane.prices.reading.declared import declared_layouts
from pricevane.prices.reading.declared.keys import Declaration, LayoutData, read_declaration
from pricevane.prices.reading.declared.sketch import sketch
from pricevane.prices.reading.headings import is_known
from pricevane.prices.reading.layout import ACROSS, ROLES, Layout
from pricevane.prices.reading.neighbours import find_price_layout
from pricevane.prices.reading.records import flattened
from pricevane.prices.reading.sheets import choose_layouts
from pricevane.prices.schema import KEY
from pricevane.tables.frames import is_frame, open_frame
from pricevane.tables.grids import Grid
from pricevane.tables.headers import Knows, NoTableError
from pricevane.tables.reading import open_tables
from pricevane.tables.sources import Source, list_files
from pricevane.tables.table import Table

log = logging.getLogger(__name__)
T = TypeVar("T")
# Refusals that a layout would not mend, or that one short option does.
_SHORT_OPTIONS = {"date_order", "decimal", "encoding", "sheet", "place", "sector"}
_NO_MATTER_OF_LAYOUT = ("Correct that line", "no rows", "Split it")


@dataclass(frozen=True)
class Reader:
    """`find` and `knows` serve where no layout is declared."""

    chosen: Mapping[str, str]
    declared: Declaration
    find: Callable[[Table, Mapping[str, str]], Layout] = find_price_layout
    knows: Knows = is_known

    @classmethod
    def checked(
        cls,
        layout: LayoutData = None,
        column: Mapping[str, str] | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> "Reader":
        column = column or {}
        if not isinstance(column, Mapping) or not all(
            isinstance(each, str) for pair in column.items() for each in pair
        ):
            raise InputError(
                f'`column` is {column!r}. Give roles and headers as text: {{"price": "Modal", "ignore": "A,B"}}.'
            )
        chosen = {role.strip().lower(): header for role, header in column.items()}
        for role, header in chosen.items():
            require_choice("The role in `column`", role, (*KEY, "price") if header == ACROSS else ROLES)
        given = {"date_order": date_order, "decimal": decimal, "sheet": sheet, "encoding": encoding}
        return cls(chosen, read_declaration(layout, chosen, **given))

    def read(self, data: object, consume: Callable[[Layout, str | None, str | None], T]) -> list[T]:
        """Pass each table's layout, with the order of dates and the decimal mark, to `consume`."""
        sources: Sequence[Source | Table] = [open_frame(data)] if is_frame(data) else list_files(_paths(data))
        marks = self.declared.options.get("date_order"), self.declared.options.get("decimal")
        results, passed = [], []
        for source in sources:
            sheet = None
            try:
                for layout in self._layouts(source):
                    sheet = layout.table.sheet
                    results.append(consume(layout, *marks))
            except InputError as refusal:
                # A folder may hold other tables too, but a file that was named is meant.
                if isinstance(source, Table) or source.named or not isinstance(refusal, NoTableError):
                    self._add_sketch(refusal, source, sheet)
                    raise
                passed.append(refusal)
        if len(passed) == len(sources):
            self._add_sketch(passed[0], sources[0], None)
            raise passed[0]
        for each in passed:
            log.warning("Skipped: %s", each)
        return results

    def _layouts(self, source: Source | Table) -> Iterator[Layout]:
        if self.declared.blocks:
            yield from declared_layouts(self.declared, self._open(source, None))
        else:
            yield from choose_layouts(source.name, self._open(source, self.knows), self.chosen, self.find)

    def _open(self, source: Source | Table, knows: Knows) -> list[Table]:
        if isinstance(source, Table):
            return [flattened(source)]
        options = {key: self.declared.options.get(key) for key in ("sheet", "encoding", "separator")}
        return [flattened(each) for each in open_tables(source.path, knows, name=source.name, **options)]

    def _add_sketch(self, refusal: InputError, source: Source | Table, sheet: str | None) -> None:
        message = str(refusal)
        if (
            self.declared.blocks
            or _SHORT_OPTIONS & set(refusal.fields)
            or any(each in message for each in _NO_MATTER_OF_LAYOUT)
        ):
            return
        with suppress(InputError):  # then the file itself is at fault
            tables = self._open(source, None)
            table = max(tables, key=lambda each: (each.name in message, each.sheet == sheet, each.sample.height))
            named = {"sheet": table.sheet} if len(tables) > 1 else {}
            if text := sketch(Grid.of(table, whole=False), self.declared.options | named):
                advice = "To say how it is laid out, save these lines as layout.toml, check them against the table,"
                refusal.args = (f"{message}\n{advice} and add {keyword(layout='layout.toml')}:\n\n{text}",)


def _paths(data: object) -> list[str | PathLike[str]]:
    paths = [data] if isinstance(data, str | PathLike) else data
    if not isinstance(paths, Sequence | Iterator | set) or isinstance(paths, IOBase):
        raise InputError(f"The prices are a {type(data).__name__}. Give a path, a list of paths or a frame.")
    paths = sorted(paths, key=str) if isinstance(paths, set) else list(paths)
    if not all(isinstance(each, str | PathLike) for each in paths):
        raise InputError("The list of prices holds something other than paths. Join frames into one first.")
    return paths
