"""The bulletin's tables as a formatted workbook."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import polars as pl
import polars.selectors as cs

from pricevane.bulletin import words
from pricevane.bulletin.findings import Findings
from pricevane.bulletin.page import sections
from pricevane.tables.sheets import open_workbook, write_sheet

PHASE_FILLS = {"stress": ("#fdeeb5", "#4d3d00"), "alert": ("#f5a352", "#351800"), "crisis": ("#9b1c1c", "#ffffff")}
_CHANGES = cs.starts_with("change_") | cs.by_name("rise", "above_usual", "peer_gap", require_all=False)
_SHARES = cs.starts_with("p_a", "p_c", "coverage_") | cs.by_name("risk", "skill", require_all=False)
_PERCENTS = cs.starts_with("mape") | cs.by_name("filled", "substituted", "prevalence", require_all=False)
# Later entries override earlier ones. Percentages keep the values that the commands give.
NUMBER_FORMATS = (
    (cs.float(), "[>=100]#,##0;[>=1]0.00;0.000"),
    (cs.datetime(), "yyyy-mm-dd hh:mm"),
    (_CHANGES, '+0.0"%";-0.0"%";0"%"'),
    (_SHARES, "0%"),
    (_PERCENTS, '0.0"%"'),
)
HEADING = {"bg_color": "#1c2530", "font_color": "#ffffff"}
WIDEST_COLUMN = 60


def render_workbook(findings: Findings, tables: Mapping[str, pl.DataFrame]) -> bytes:
    """A sheet of key messages, and then one for each of `tables` that has rows."""
    content, said = BytesIO(), sections(findings)
    with open_workbook(content) as book:
        # A date of the data's own, so that the same input gives the same bytes.
        book.set_properties({"title": "Food price watch", "created": said["as_of"]})
        _front_sheet(book, said)
        for name, table in {"Coverage": pl.DataFrame(said["coverage"]), **tables}.items():
            if table.height:
                _table_sheet(book, name, table.select(each.name for each in table if each.null_count() < len(each)))
    return content.getvalue()


def _for_print(sheet: Any) -> Any:
    sheet.set_landscape()
    sheet.set_paper(9)  # A4
    sheet.fit_to_pages(1, 0)
    return sheet


def _front_sheet(book: Any, said: Mapping[str, Any]) -> None:
    title, plain, bold = (
        book.add_format({"text_wrap": True, **own}) for own in ({"bold": True, "font_size": 16}, {}, {"bold": True})
    )
    lines = [(f"Food price watch: {', '.join(filter(None, [said['where'], words.month(said['as_of'])]))}", title)]
    lines += [(notice, bold) for notice in said["notices"]]
    for each in said["coverage"]:
        sample = f"{each['reporting']:,} of {words.counted(each['markets'], 'market')} priced that month"
        start = f"{each['country']}, as" if each["country"] else "As"
        lines.append(
            (f"{start} of {words.day(each['as_of'])}: {sample}{', a partial sample' * each['partial']}.", plain)
        )
    for message in said["messages"]:
        lines += [("", plain), (message.lead, bold), (message.detail, plain)]
    sheet = _for_print(book.add_worksheet("Key messages"))
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 120)
    for row, (text, style) in enumerate(lines):
        sheet.write_string(row, 0, text, style)


def _table_sheet(book: Any, name: str, table: pl.DataFrame) -> None:
    shapes = {column: shape for chosen, shape in NUMBER_FORMATS for column in cs.expand_selector(table, chosen)}
    sheet = _for_print(write_sheet(book, table, f"The sheet {name}", name, shapes, HEADING))
    sheet.repeat_rows(0)
    for at, column in enumerate(table):
        longest = 10 if column.dtype.is_float() else column.cast(pl.String).str.len_chars().sort(nulls_last=False)[-1]
        sheet.set_column(at, at, min(max(longest + 2, len(column.name) + 4), WIDEST_COLUMN))
        for phase, (fill, ink) in PHASE_FILLS.items() if column.name.endswith("phase") else ():
            style = book.add_format({"bg_color": fill, "font_color": ink})
            rule = {"type": "cell", "criteria": "==", "value": f'"{phase}"', "format": style}
            sheet.conditional_format(1, at, table.height, at, rule)
