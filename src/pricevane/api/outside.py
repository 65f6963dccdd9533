"""From a caller's covariate files and holiday calendar to what a model may know beside the prices."""

from datetime import date

import numpy as np

from pricevane.errors import InputError, require_between
from pricevane.forecasting.outside import Days, Outside
from pricevane.prices.reading import PriceData, read_prices

MOST_COVARIATES = 20
HOLIDAY_YEARS = range(1990, 2051)


def load_outside(covariates: "PriceData | None", lag: int, holidays: str | None) -> Outside:
    require_between("--covariate-lag", lag, 0, 3660)
    raw = None if covariates is None else read_prices(covariates)
    if raw is not None and raw.series.height > MOST_COVARIATES:
        raise InputError(f"--covariates holds {raw.series.height:,} series. Give at most {MOST_COVARIATES}.")
    return Outside(raw, lag, moving_holidays(holidays) if holidays else {})


def moving_holidays(country: str) -> dict[str, Days]:
    """The first days of a country's public holidays that wander through the calendar. The season covers the others."""
    import holidays

    try:
        calendar = holidays.country_holidays(country.upper(), years=HOLIDAY_YEARS, observed=False, language="en_US")
    except NotImplementedError:
        raise InputError(f'--holidays is "{country}". Give a country\'s ISO code, such as UG or IDN.') from None
    days: dict[str, list[date]] = {}
    for day in sorted(calendar):
        for name in calendar.get_list(day):
            earlier = days.setdefault(name.removesuffix(" (estimated)"), [])
            if not earlier or (day - earlier[-1]).days > 30:
                earlier.append(day)
    moving: dict[str, Days] = {}
    for name, dates in sorted(days.items(), key=lambda item: -len(item[1])):
        found = np.array(dates, "datetime64[D]")
        wanders = len(dates) >= 10 and len({(day.month, day.day) for day in dates}) > 8
        # Good Friday and Easter Monday are one event.
        repeats = any(
            np.median(np.abs(found[:, None] - other).min(axis=1)).astype(int) <= 7 for other in moving.values()
        )
        if wanders and not repeats:
            moving[name] = found
    return moving
