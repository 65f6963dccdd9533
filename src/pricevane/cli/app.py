"""The application object, and how a command joins it."""

from typing import Any

import typer

# Plain help text: Rich would double the time that --help takes.
SETTINGS: dict[str, Any] = {
    "help": "Early warning for food prices. Start with: pricevane demo",
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}
app = typer.Typer(**SETTINGS)
