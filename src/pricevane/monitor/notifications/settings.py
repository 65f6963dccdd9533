"""What a project's settings may say of notifications."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from pricevane.monitor.environment import Variable


class NotificationSettings(BaseModel):
    """Each target is the name of an environment variable that holds one Apprise URL.

    A phase is told as lower once ALPS is `alps_margin` under its threshold, and a risk as over once it is
    `risk_margin` under one half. Phases below `lowest_phase` count as normal.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    targets: Annotated[list[Variable], AfterValidator(lambda names: list(dict.fromkeys(names)))] = []
    lowest_phase: Literal["stress", "alert", "crisis"] = "stress"
    alps_margin: Annotated[float, Field(ge=0, le=1)] = 0.25
    risk_margin: Annotated[float, Field(ge=0, lt=0.5)] = 0.15
    max_lines: Annotated[int, Field(ge=1, le=10_000)] = 10
