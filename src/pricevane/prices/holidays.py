"""The holidays that a season cannot learn, because their dates move."""

from datetime import date

import numpy as np

from pricevane.errors import InputError
from pricevane.prices.arrays import Days
from pricevane.prices.countries import look_up

YEARS = range(1990, 2051)


def moving_holidays(country: str) -> dict[str, Days]:
    """The first days of a country's public holidays that wander through the calendar. The season covers the others."""
    import holidays

    # Some of the package's three-letter codes are not ISO's.
    if not (known := look_up(country)):
        raise InputError(f'`holidays` is "{country}". Give a country\'s name or ISO code, such as Uganda, UG or IDN.')
    try:
        calendar = holidays.country_holidays(known.iso2, years=YEARS, observed=False, language="en_US")
    except NotImplementedError:
        raise InputError(f'`holidays` is "{country}", whose holidays are not known. Give a neighbour.') from None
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
