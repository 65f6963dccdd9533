"""What a quotation says about the price, as learned from earlier quotations.

A vote is either credible, and then lies near the log price plus the bias of its kind, variety and place, or it is
clutter. Clutter has modes that move with the price (half a kilo, a sack) and modes that stay put (a dish, a rumour).
All of it is learned by online expectation-maximisation, and slowly forgotten.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pricevane.parallel.mapping import chunks
from pricevane.posts.nowcast.votes import Votes
from pricevane.prices.arrays import Floats, Integers

# A kind's bias in log price before anything is learned, and how far off that may be. Other kinds start as retail.
TRADE = {"wholesale": (-0.35, 0.4), "farm gate": (-0.7, 0.6)}
RETAIL = (0.0, 0.03)
USUAL_NOISE, LEAST_NOISE = 0.1, 0.02
PROVEN = 0.3  # an author with this share of votes borne out by official prices may speak alone
CREDIBLE_SHARE = 0.4
# How many votes each first guess is worth.
KIND_VOTES, LABEL_VOTES, AUTHOR_VOTES, CLUTTER_VOTES = 4.0, 6.0, 4.0, 6.0
KIND_FADE, CLUTTER_FADE = 0.5 ** (1 / 365), 0.5 ** (1 / 90)  # a day
SHARED_ERROR = 0.1  # the correlation between one day's votes, which caps what a day can prove
VOTES_AT_ONCE = 500
DEGREES, STUDENT_PEAK = 5, 0.3796  # of freedom of the credible votes' t distribution, and its density at 0
CLUTTER_APART = 6  # variances: a squared miss under this teaches nothing of clutter
CREDIBLE_RANGE = (0.02, 0.95)  # of a vote's prior chance of being credible
CELL, REACH = 0.02, 400  # the clutter's histograms: a cell's width in log price, and the cells each side of the centre
_BLUR = np.exp(-0.5 * (np.arange(-7, 8) / 2.5) ** 2)
_BLUR /= _BLUR.sum() * CELL
_CELLS = np.arange(-REACH, REACH + 1) * CELL
_ANYWHERE = CLUTTER_VOTES / (np.pi * 1.2 * (1 + (_CELLS / 1.2) ** 2))


class Means:
    """A weighted mean for each label, drawn towards a first guess."""

    def __init__(self, guess: Floats, worth: float) -> None:
        self.guess, self.worth = guess, worth
        self.total, self.count = np.zeros((2, len(guess)))

    def __getitem__(self, labels: Integers) -> Floats:
        return (self.total[labels] + self.worth * self.guess[labels]) / (self.count[labels] + self.worth)

    def add(self, labels: Integers, values: Floats, weights: Floats) -> None:
        np.add.at(self.total, labels, weights * values)
        np.add.at(self.count, labels, weights)

    def fade(self, factor: float) -> None:
        self.total *= factor
        self.count *= factor


@dataclass(frozen=True)
class Densities:
    """The three components of the mixture, vote by candidate log price."""

    credible: Floats
    moving: Floats
    fixed: Floats

    @property
    def total(self) -> Floats:
        return self.credible + self.moving + self.fixed


class Reliability:
    def __init__(self, votes: Votes, start: float) -> None:
        self.votes, self.start = votes, start
        bias, self.bias_sd = np.array([TRADE.get(kind, RETAIL) for kind in votes.kinds["kind"]]).reshape(-1, 2).T
        self.bias, self.variance = Means(bias, KIND_VOTES), Means(np.full(len(bias), USUAL_NOISE**2), KIND_VOTES)
        self.share = Means(np.full(len(bias), CREDIBLE_SHARE), 2 * KIND_VOTES)
        self.variety, self.place = (
            Means(np.zeros(labels.max(initial=0) + 1), LABEL_VOTES) for labels in (votes.variety, votes.place)
        )
        self.record = Means(np.zeros(votes.author.max(initial=0) + 1), AUTHOR_VOTES)
        self.proven = Means(self.record.guess, AUTHOR_VOTES)
        self.moving, self.fixed = np.zeros((2, len(_CELLS)))
        self._redraw()

    def evidence(self, rows: slice, levels: Floats) -> Floats:
        """The likelihood of one day's votes at each candidate log price, as a share of the highest."""
        weights = self.weights(rows)
        logs = np.zeros(len(levels))
        for part in chunks(len(weights), VOTES_AT_ONCE):
            some = slice(rows.start + part.start, rows.start + part.stop)
            logs += weights[part] @ np.log(self._densities(some, levels).total)
        logs /= 1 + SHARED_ERROR * max(weights.sum() - 1, 0)
        return np.asarray(np.exp(logs - logs.max()))

    def learn(self, rows: slice, level: float, level_variance: float | None = None) -> None:
        """Judge one day's votes by its official log price or, given a `level_variance`, by the filter's own."""
        votes, weights = self.votes, self.weights(rows)
        kind, author = votes.kind[rows], votes.author[rows]
        densities = self._densities(rows, np.array([level]))
        credible, moving, fixed = (
            (each / densities.total)[:, 0] for each in (densities.credible, densities.moving, densities.fixed)
        )
        miss, variance = votes.level[rows] - level - self._bias(rows), self._variance(rows)
        self._learn_credible(rows, miss, variance, weights * credible, level_variance)
        authored = votes.weight[rows] * (author > 0)
        self.record.add(author, credible - self.share[kind], authored)
        if level_variance is None:
            self.proven.add(author, credible, authored)
        self.share.add(kind, credible, weights)
        # Clutter on top of the credible votes would in time explain them away.
        apart = weights * (miss**2 > CLUTTER_APART * variance)
        self.moving = CLUTTER_FADE * self.moving + np.bincount(_cell(miss), apart * moving, len(_CELLS))
        cells = _cell(votes.level[rows] - self.start)
        self.fixed = CLUTTER_FADE * self.fixed + np.bincount(cells, apart * fixed, len(_CELLS))
        for means in (self.bias, self.variance, self.share):
            means.fade(KIND_FADE)
        self._redraw()

    def _learn_credible(
        self, rows: slice, miss: Floats, variance: Floats, weights: Floats, level_variance: float | None
    ) -> None:
        """Update the credible votes' noise, and their bias by kind, variety and place."""
        votes, kind = self.votes, self.votes.kind[rows]
        # Student's t gives less weight to a vote that lies far out.
        robust = (DEGREES + 1) / (DEGREES + miss**2 / variance)
        squares, bias_weights = robust * miss**2, weights * robust
        # While a kind's bias is unsure, a miss says little of its noise.
        noise_share = np.minimum(self.variance[kind] / variance, 1)
        if level_variance is not None:
            # Unchecked, the credible votes could widen until they swallowed a neighbouring mode.
            squares = np.minimum(squares + level_variance, USUAL_NOISE**2)
            noise_share *= self.variance[kind] < 2 * USUAL_NOISE**2
            # The filter's own price comes from retail votes, so it cannot tell their bias.
            bias_weights *= self.bias.guess[kind] != 0
        self.variance.add(kind, squares, weights * noise_share)
        self.bias.add(kind, miss + self.bias[kind], bias_weights)
        for means, labels in ((self.variety, votes.variety[rows]), (self.place, votes.place[rows])):
            means.add(labels, miss + means[labels], bias_weights * (labels > 0))

    def table(self) -> pl.DataFrame:
        """What has been learned of each kind, in percent."""
        kinds = np.arange(self.votes.kinds.height)
        return self.votes.kinds.with_columns(
            votes=np.bincount(self.votes.kind, minlength=len(kinds)),
            bias=100 * np.expm1(self.bias[kinds]),
            noise=100 * np.maximum(np.sqrt(self.variance[kinds]), LEAST_NOISE),
            credible=100 * self.share[kinds],
        )

    def weights(self, rows: slice) -> Floats:
        """An author who keeps voting has less to add each time, unless official prices have borne the votes out."""
        votes, proven = self.votes, self.proven[self.votes.author[rows]]
        alone = votes.alone[rows] * np.maximum(1 - proven / PROVEN, 0)
        return votes.weight[rows] / (1 + votes.repeats[rows] * (1 - proven)) / (1 + alone) ** 2

    def _bias(self, rows: slice) -> Floats:
        votes = self.votes
        return self.bias[votes.kind[rows]] + self.variety[votes.variety[rows]] + self.place[votes.place[rows]]

    def _variance(self, rows: slice) -> Floats:
        kind = self.votes.kind[rows]
        unsure = self.bias_sd[kind] ** 2 * KIND_VOTES / (KIND_VOTES + self.bias.count[kind])
        return np.asarray(np.maximum(self.variance[kind], LEAST_NOISE**2) + unsure)

    def _densities(self, rows: slice, levels: Floats) -> Densities:
        votes = self.votes
        share = np.clip(self.share[votes.kind[rows]] + self.record[votes.author[rows]], *CREDIBLE_RANGE)[:, None]
        miss, variance = (votes.level[rows] - self._bias(rows))[:, None] - levels, self._variance(rows)[:, None]
        base = 1 + miss**2 / (DEGREES * variance)
        student = STUDENT_PEAK / np.sqrt(variance) / (base * base * base)  # to the power (DEGREES + 1) / 2
        fixed = np.interp(votes.level[rows] - self.start, _CELLS, self._fixed_density)[:, None]
        moving = np.interp(miss, _CELLS, self._moving_density)
        return Densities(share * student, (1 - share) * moving, (1 - share) * fixed)

    def _redraw(self) -> None:
        total = self.moving.sum() + self.fixed.sum() + 2 * CLUTTER_VOTES
        self._moving_density = (np.convolve(self.moving, _BLUR, "same") + _ANYWHERE) / total
        self._fixed_density = (np.convolve(self.fixed, _BLUR, "same") + _ANYWHERE) / total


def _cell(levels: Floats) -> Integers:
    return np.clip(np.round(levels / CELL).astype(np.int64), -REACH, REACH) + REACH
