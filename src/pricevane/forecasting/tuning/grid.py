"""Which settings are tried."""

import math
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from itertools import product
from typing import Any

from pricevane.errors import InputError, require_between, require_choice
from pricevane.models.holt_winters import COMPONENTS, Setting

AXES = tuple(each.name for each in fields(Setting))
# A short cycle and a year. For days they are the paper's.
PERIODS = {"day": (12, 365), "weekday": (5, 261), "week": (13, 52), "month": (6, 12), "quarter": (2, 4)}
LONGEST_PERIOD = 10_000
MOST_SETTINGS = 10_000
_COMPONENTS = {name: name for name in COMPONENTS} | {"additive": "add", "multiplicative": "mul"}
_SWITCHES = {"false": False, "true": True, "no": False, "yes": True, "0": False, "1": True}


@dataclass(frozen=True)
class Grid:
    """The values to try, for the axes that do not take their default. With `draws`, that many settings at random."""

    axes: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    draws: int | None = None
    seed: int = 0

    @classmethod
    def of(cls, given: Mapping[str, object] | None, draws: int | None = None, seed: int = 0) -> "Grid":
        """From a caller's values: for each axis a list, one value, or text with commas."""
        axes = {}
        for name, values in (given or {}).items():
            axis = str(name).strip().replace("-", "_")
            require_choice("A name in `grid`", axis, AXES)
            values = values.split(",") if isinstance(values, str) else values
            listed = values if isinstance(values, Iterable) else [values]
            axes[axis] = tuple(dict.fromkeys(read_value(axis, value, f"In `grid`, {axis}") for value in listed))
            if not axes[axis]:
                raise InputError(f"In `grid`, {axis} has no values. Give one or more, or leave it out.")
        grid = cls(axes, draws, int(seed))
        if (size := math.prod(map(len, grid._values("day")))) > MOST_SETTINGS:
            raise InputError(f"`grid` has {size:,} settings. Give fewer periods: the limit is {MOST_SETTINGS:,}.")
        if not any(setting.possible for setting in grid.settings("day")):
            raise InputError("`grid` asks for damping with no trend to damp. Add damped=false, or trend=add.")
        return grid

    def settings(self, frequency: str) -> list[Setting]:
        """Simpler settings first, so that they win a tie. Draws are of possible settings, no two the same model."""
        settings = [Setting(*values) for values in product(*self._values(frequency))]
        if self.draws is None:
            return settings
        distinct = {setting.plain: setting for setting in reversed(settings) if setting.possible}
        drawn = set(random.Random(self.seed).sample(list(distinct.values()), min(self.draws, len(distinct))))
        return [setting for setting in settings if setting in drawn]

    def _values(self, frequency: str) -> list[tuple[Any, ...]]:
        defaults = {"trend": COMPONENTS, "seasonal": COMPONENTS, "period": PERIODS[frequency]}
        return [self.axes.get(axis) or defaults.get(axis, (False, True)) for axis in AXES]


def read_value(axis: str, value: object, where: str) -> Any:
    """One part of a setting, from a Python value or from text as a spreadsheet saves it."""
    text = str(value).strip().lower().removesuffix(".0")
    if axis == "period":
        require_between(where, int(text) if text.isdecimal() else value, 2, LONGEST_PERIOD)
        return int(text)
    known: Mapping[str, object] = _COMPONENTS if axis in ("trend", "seasonal") else _SWITCHES
    if text not in known:
        require_choice(where, "" if value is None else value, COMPONENTS if known is _COMPONENTS else ("true", "false"))
    return known[text]
