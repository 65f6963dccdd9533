"""What a project's settings may say of notifications."""

import logging
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from pricevane.monitor.environment import Variable

log = logging.getLogger(__name__)


class NotificationSettings(BaseModel):
    """Each target is the name of an environment variable that holds one Apprise URL."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    targets: Annotated[list[Variable], AfterValidator(lambda names: list(dict.fromkeys(names)))] = []
    lowest_signal: Literal["high", "severe"] = "high"
    max_lines: Annotated[int, Field(ge=1, le=10_000)] = 10

    @model_validator(mode="before")
    @classmethod
    def _from_phases(cls, given: object) -> object:
        """A settings file from when digests went by ALPS must not stop a monitor that runs unattended."""
        if not isinstance(given, dict):
            return given
        given = dict(given)
        if given.get("lowest_phase") in ("stress", "alert", "crisis"):
            given.setdefault("lowest_signal", "severe" if given.pop("lowest_phase") == "crisis" else "high")
        for name in ("alps_margin", "risk_margin"):
            if given.pop(name, None) is not None:
                log.warning("notifications.%s is not used, since digests go by the signal. Remove that line.", name)
        return given
