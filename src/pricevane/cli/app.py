"""The application object, and how a command joins it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer
from typer.models import ArgumentInfo

from pricevane.errors import InputError

# Plain help text: Rich would double the time that --help takes.
SETTINGS: dict[str, Any] = {
    "help": "Early warning for food prices. Start with: pricevane demo",
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}
app = typer.Typer(**SETTINGS)

Command = Callable[..., None]


def command(*groups: Command) -> Callable[[Command], Command]:
    """Register a command that also takes the options of `groups`, which it receives as `**options`."""

    def register(function: Command) -> Command:
        own = [each for each in inspect.signature(function).parameters.values() if each.kind != each.VAR_KEYWORD]
        parameters = [*own, *(each for group in groups for each in inspect.signature(group).parameters.values())]

        @wraps(function)
        def run(**options: Any) -> None:
            from pricevane.tables.sources import refuse_overwriting

            refuse_overwriting(
                "--out", options["out"], [options[each.name] for each in filter(_names_inputs, parameters)]
            )
            for name in options.keys() & {"column", "news_column"}:
                options[name] = pairs(f"--{name.replace('_', '-')}", options[name])
            function(**options)

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return app.command()(run)

    return register


def _names_inputs(parameter: inspect.Parameter) -> bool:
    declared = parameter.annotation.__metadata__[0]
    names_files = isinstance(declared, ArgumentInfo) or declared.metavar in ("FILE", "WORDS")
    return names_files and parameter.name not in ("out", "rejects", "save")


def pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    """A repeated NAME=VALUE option as a mapping."""
    for text in texts or []:
        if "=" not in text:
            raise InputError(f'{option} is "{text}". Write it as NAME=VALUE.')
    return dict(text.split("=", 1) for text in texts or [])
