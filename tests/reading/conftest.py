import textwrap

import pytest
from xlsxwriter import Workbook

from pricevane.prices.reading import read_prices
from pricevane.prices.reading.aliases import read_aliases
from pricevane.prices.schema import KEY


@pytest.fixture
def file(tmp_path):
    def write(text, name="prices.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).removeprefix("\n").encode())
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(sheets, name="prices.xlsx"):
        with Workbook(tmp_path / name, {"default_date_format": "dd/mm/yyyy"}) as book:
            for title, rows in sheets.items():
                sheet = book.add_worksheet(title)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return tmp_path / name

    return write


@pytest.fixture
def read():
    """Each price as "the series' labels|date|price", sorted."""

    def lines(data, aliases=None, **options):
        prices = read_prices(data, aliases=aliases and read_aliases(aliases), **options)
        rows = prices.rows.join(prices.series, on="series").select(*KEY, "date", "price").rows()
        return sorted("|".join([*filter(None, row[:-2]), str(row[-2]), f"{row[-1]:.10g}"]) for row in rows)

    return lines
