"""Train the networks that `auto` forecasts monthly prices with, and write them into the package.

    pip install '.[train]'
    python tools/train_model.py --world CMO-Historical-Data-Monthly.xlsx WFP_FOLDER...

The folders hold WFP's files of food prices, one for each country, as HDX publishes them. Of two files for one country,
that in the earlier folder is used. Each vintage is cleaned and built from the rows up to its last month alone, and goes
on from the weights of the one before. docs/reference/model.md has the method.
"""

import argparse
import logging
import zlib
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from pricevane.forecasting.outside import Outside
from pricevane.forecasting.world import DollarRates, WorldPrices
from pricevane.models.shipped import network
from pricevane.models.shipped.features import Economy
from pricevane.prices.calendar import MONTH
from pricevane.prices.cleaning import clean_prices
from pricevane.prices.panel import previous_column
from pricevane.prices.reading import read_prices

MEMBERS, HIDDEN = 4, 64
# The countries hold few independent shocks, so longer training forecasts new ones worse.
FIRST_UPDATES, LATER_UPDATES, BATCH = 600, 300, 384
LEARNING_RATE, WEIGHT_DECAY = 5e-3, 0.1
DROPOUT, NOISE = 0.2, 0.2
WITHOUT_WORLD = 0.5  # the share of cases that are shown no world prices
STEP_WEIGHTS = [1.0] * 6 + [0.4] * 6
LEVEL_WEIGHTS = [1.0, 1.0, 3.0, 1.0, 1.0]  # the median counts most
# A country is drawn by its number of cases to this power, and a case half as often for each ten years of its age.
SIZE_POWER, HALF_LIFE = 0.6, 120
# A case whose last price is not of its origin's month is kept with this chance, up to this age in months.
LATE_SHARE, OLDEST = 0.15, 12
CASES_PER_COPY = 8000


def as_found(panel, _):
    return panel


def upside_down(panel, _):
    """Most of how prices rise is also true of how they fall. The network is told which cases these are."""
    rates, world = ({name: 1 / values for name, values in each.items()} for each in (panel.rates, panel.world))
    return replace(panel, prices=1 / panel.prices, rates=rates, world=world)


def thinned(panel, random):
    """A small or new file: some of the markets and goods, from a later month, and perhaps no prices in dollars."""
    prices = panel.prices.copy()
    prices[:, : max(random.choice(np.nonzero(panel.observed)[1]) - random.integers(40), 0)] = np.nan
    kept = ~np.isnan(prices).all(axis=1)
    for groups in (panel.place, panel.product):
        left = np.unique(groups[kept])
        kept &= np.isin(groups, random.permutation(left)[: max(round(len(left) * random.uniform(0, 1.3) ** 1.5), 1)])
    return replace(panel, prices=prices, rates=panel.rates if random.random() < 0.5 else {}).take(kept)


def inflated(panel, random):
    """The same markets under simulated inflation, and devaluations that reach each good at its own pace."""
    months, pressure = panel.width, [random.normal()]
    for shock in random.normal(0, 0.243, months - 1):
        pressure.append(0.97 * pressure[-1] + shock)
    rate = np.minimum(np.exp(random.normal(np.log(0.008), 0.8) + 0.8 * np.array(pressure)), 0.2)
    jumps = (random.random(months) < 0.02) * random.exponential(0.1 + 3 * rate)
    dollar = np.exp(np.cumsum(rate * random.gamma(2, 0.4, months) + jumps))
    steady, prices = rate * random.gamma(4, 0.2, months), panel.prices.copy()
    # A price that stood still goes on doing so for a while, and then catches up.
    moves = (np.diff(prices, prepend=np.nan) != 0) | (random.random(prices.shape) < 4 * steady)
    for product in np.unique(panel.product):
        pace, rows = random.uniform(0.15, 0.6), panel.product == product
        level = np.cumsum(steady + np.convolve(jumps, pace * (1 - pace) ** np.arange(months))[:months])
        prices[rows] *= np.exp(level[previous_column(moves[rows])])
    rates = {currency: values * dollar for currency, values in panel.rates.items()}
    return replace(panel, prices=prices, rates=rates if random.random() < 0.7 else {})


# Each copy that is made of a country's panel, and its share of the training.
COPIES = [(as_found, 1.0), (upside_down, 0.7), (thinned, 0.25), (thinned, 0.25), (inflated, 0.4)]


@dataclass(frozen=True)
class Cases:
    """`chance` is that of being drawn. `weight` makes a calm country's errors count as much as a restless one's."""

    inputs: np.ndarray
    seasons: np.ndarray
    scale: np.ndarray
    outcomes: np.ndarray
    chance: np.ndarray
    weight: np.ndarray
    flipped: np.ndarray
    # The rows of these two are all the same: the inputs' names, and which of them are world prices.
    names: np.ndarray
    of_world: np.ndarray


def cases_of(panel, last_month, random):
    for change, share in COPIES:
        copy = change(panel, random)
        economy, latest = Economy(copy), previous_column(copy.observed)
        age = np.arange(copy.width) - latest
        rows, times = np.nonzero(
            (latest >= 0) & (age <= OLDEST) & ((age == 0) | (random.random(age.shape) < LATE_SHARE))
        )
        outcomes = economy.outcomes(rows, times)
        usable = np.flatnonzero(~np.isnan(outcomes[:, :6]).all(axis=1))
        if change is as_found:
            if not len(usable):
                return
            size, usual_move = len(usable) ** SIZE_POWER, max(np.nanmean(np.abs(outcomes[:, :6])), 0.02)
        if not len(kept := random.permutation(usable)[:CASES_PER_COPY]):
            continue
        features = economy.describe(rows[kept], times[kept])
        chance = share * size / len(kept) * 0.5 ** ((last_month - copy.periods()[times[kept]]) / HALF_LIFE)
        alike = (0.1 / usual_move, change is upside_down)
        yield Cases(
            features.inputs,
            features.seasons,
            features.scale,
            outcomes[kept],
            chance,
            *(np.full(len(kept), each, np.float32) for each in alike),
            np.array([features.names]),
            features.of_world[None],
        )


def cases_until(vintage, countries, world):
    end, parts = MONTH.last_day(MONTH.period(np.datetime64(vintage, "D"))), []
    for name, raw in countries.items():
        table = clean_prices(raw, as_of=min(end, raw.rows["date"].max()), frequency=MONTH.name, max_age=100_000)
        random = np.random.default_rng(zlib.crc32(f"{name} {vintage}".encode()))
        for panel in Outside(rates=DollarRates.of(raw), world=world).panels(table):
            parts += cases_of(panel.with_retired(), MONTH.period(end), random)
    return Cases(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Cases)))


class Member(nn.Module):
    """What `Network` works out in NumPy, with one more input: whether a case is upside down."""

    def __init__(self, inputs, estimates):
        super().__init__()
        knots = len(network.KNOTS)
        self.first, self.second = nn.Linear(inputs + 1, 2 * HIDDEN), nn.Linear(HIDDEN, HIDDEN)
        self.last, self.direct = (
            nn.Linear(HIDDEN, (network.SHARES.start + estimates) * knots),
            nn.Linear(inputs + 1, knots),
        )
        with torch.no_grad():
            self.last.weight *= 0.1
            for each in (self.last.bias, self.direct.weight, self.direct.bias):
                each.zero_()

    def forward(self, inputs, seasons, scale):
        hidden = network.gated(self.first(inputs), torch)
        at_knots = self.last(hidden + self.second(hidden).relu())
        at_knots = at_knots + nn.functional.pad(self.direct(inputs), (0, at_knots.shape[1] - len(network.KNOTS)))
        outputs = at_knots.view(len(inputs), -1, len(network.KNOTS)) @ torch.from_numpy(network.BETWEEN_KNOTS)
        median, _, offsets = network.read_outputs(outputs, seasons, scale, torch)
        return median[:, :, None] + torch.cat([offsets[:, :, :2], 0 * offsets[:, :, :1], offsets[:, :, 2:]], 2)

    def arrays(self):
        for name, layer in self.named_children():
            weight = layer.weight.detach().numpy().T
            yield name, weight[:-1] if name in ("first", "direct") else weight
            yield f"{name} bias", layer.bias.detach().numpy()


def train(member, cases, updates, random):
    optimiser = torch.optim.AdamW(member.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, updates, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    levels, level_weights, step_weights = map(torch.tensor, (network.LEVELS, LEVEL_WEIGHTS, STEP_WEIGHTS))
    for batch in random.choice(len(cases.chance), (updates, BATCH), p=cases.chance / cases.chance.sum()):
        # One draw for each input serves both ends: the lowest drop it, and the rest say how much noise it gets.
        draws = random.random((BATCH, cases.inputs.shape[1]), np.float32) - DROPOUT
        noise = (draws / (1 - DROPOUT) - 0.5) * (NOISE * 12**0.5)
        shown = (draws > 0) & ~((random.random((BATCH, 1)) < WITHOUT_WORLD) & cases.of_world[0])
        inputs = np.column_stack([(cases.inputs[batch] + noise) * shown / (1 - DROPOUT), cases.flipped[batch]])
        given = (inputs, cases.seasons[batch], cases.scale[batch], cases.outcomes[batch], cases.weight[batch])
        inputs, seasons, scale, outcomes, weight = map(torch.from_numpy, given)
        misses = outcomes.nan_to_num()[:, :, None] - member(inputs, seasons, scale)
        pinball = (misses * (levels - (misses < 0).float())) @ level_weights
        optimiser.zero_grad()
        (10 * pinball * ~outcomes.isnan() * step_weights * weight[:, None]).mean().backward()
        nn.utils.clip_grad_norm_(member.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()


def save(members, names, path):
    arrays = [dict(member.arrays()) for member in members]
    np.savez(path, names=names, **{name: np.array([each[name] for each in arrays], np.float16) for name in arrays[0]})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--world", required=True, help="the Pink Sheet of monthly prices")
    parser.add_argument("--out", type=Path, default=Path(network.__file__).parent / "weights")
    parser.add_argument("--without", default="", help="countries to leave out, as the files' names end: ken,uga")
    arguments = parser.parse_args()
    logging.disable()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)

    paths = [path for folder in arguments.folders[::-1] for path in folder.glob("wfp_food_prices_*.csv*")]
    named = {path.name.removeprefix("wfp_food_prices_")[:3]: path for path in paths}
    countries = {name: read_prices(named[name]) for name in sorted(named.keys() - set(arguments.without.split(",")))}
    world, random, members = WorldPrices.read(arguments.world), np.random.default_rng(0), []
    arguments.out.mkdir(exist_ok=True)
    for vintage in network.VINTAGES:
        cases = cases_until(vintage, countries, world)
        updates = LATER_UPDATES if members else FIRST_UPDATES
        members = members or [Member(cases.inputs.shape[1], cases.seasons.shape[1]) for _ in range(MEMBERS)]
        for member in members:
            train(member, cases, updates, random)
        save(members, cases.names[0], arguments.out / f"{vintage}.npz")
        print(f"{vintage}: {len(cases.chance):,} cases from {len(countries)} countries", flush=True)


if __name__ == "__main__":
    main()
