"""The application object, and the options that commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from os.path import isfile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from pricevane.errors import InputError

# Plain help text: Rich would double the time that --help takes.
SETTINGS: dict[str, Any] = {
    "help": "Early warning for food prices. Start with: pricevane demo",
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}
app = typer.Typer(**SETTINGS)

Prices = Annotated[list[str], Argument(metavar="PRICES...", help="Price files, folders or patterns.")]
Posts = Annotated[list[str], Argument(metavar="POSTS...", help="Files, folders or patterns with times and texts.")]
Packs = Annotated[list[str] | None, Option(metavar="FILE", help="A language pack of your own to add. Repeatable.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address, such as tcp://127.0.0.1:8786.")
]
Out = Annotated[
    str | None,
    Option(metavar="FILE", help="Write a .csv, .parquet, .json or .xlsx file; - is CSV on standard output."),
]


def _price_options(
    *,
    as_of: Annotated[
        str | None, Option(metavar="DATE", help="Ignore rows after this date. Default: each country's last date.")
    ] = None,
    frequency: Annotated[
        str | None, Option(metavar="NAME", help="day, weekday, week, month or quarter. Default: inferred per series.")
    ] = None,
    max_age: Annotated[
        int | None, Option(metavar="DAYS", help="A series is live if its last price is at most this old.")
    ] = None,
    repair: Annotated[bool, Option(help="Repair entry errors and splice across redenominations.")] = True,
    column: Annotated[
        list[str] | None, Option(metavar="ROLE=HEADER", help="Name a column's role, as in price=Modal. Repeatable.")
    ] = None,
    date_order: Annotated[
        str | None, Option(metavar="ORDER", help="dmy, mdy or ymd, if the dates leave doubt.")
    ] = None,
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark, . or , if in doubt.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook sheet to read.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding, if not UTF-8.")] = None,
    aliases: Annotated[str | None, Option(metavar="FILE", help="A table of spellings to merge.")] = None,
) -> None:
    """Only the signature is used: `price_command` appends it to a command's own."""


def _text_options(
    *,
    timezone: Annotated[
        str, Option(metavar="ZONE", help="Your time zone, such as Asia/Jakarta. It decides where a day ends.")
    ] = "UTC",
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=HEADER", help="Name the id, time, text, title, author or followers column. Repeatable."),
    ] = None,
    date_order: Annotated[
        str | None, Option(metavar="ORDER", help="dmy, mdy or ymd, if the dates leave doubt.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook sheet to read.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding, if not UTF-8.")] = None,
) -> None:
    """Only the signature is used: `text_command` appends it to a command's own."""


def price_command(command: Callable[..., None]) -> Callable[..., None]:
    """Register a command that takes the price options, which it receives as `**options`."""
    return _with_options(command, _price_options)


def text_command(command: Callable[..., None]) -> Callable[..., None]:
    """Register a command that takes the options of posts and articles, which it receives as `**options`."""
    return _with_options(command, _text_options)


def _with_options(command: Callable[..., None], shared: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(*, column: list[str] | None, **options: Any) -> None:
        _spare_inputs(options)
        command(column=pairs("--column", column), **options)

    own = [each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD]
    parameters = [*own, *inspect.signature(shared).parameters.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return app.command()(run)


def _spare_inputs(options: dict[str, Any]) -> None:
    """Refuse to write a result over a file that the command reads."""
    outputs = {name: options[name] for name in ("out", "rejects") if options.get(name)}
    given = [value if isinstance(value, list) else [value] for name, value in options.items() if name not in outputs]
    # Unlike Path.is_file, this takes any text without an error.
    inputs = [each for values in given for each in values if isinstance(each, str) and isfile(each)]  # noqa: PTH113
    for name, path in outputs.items():
        if isfile(path) and any(map(Path(path).samefile, inputs)):  # noqa: PTH113
            raise InputError(f'--{name} is "{path}", which is also an input and would be lost. Give another name.')


def pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    """A repeated NAME=VALUE option as a mapping."""
    for text in texts or []:
        if "=" not in text:
            raise InputError(f'{option} is "{text}". Write it as NAME=VALUE.')
    return dict(text.split("=", 1) for text in texts or [])
