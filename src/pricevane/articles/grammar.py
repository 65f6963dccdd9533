"""From the phrases in sentences to statements: what moves, which way, and how much the sentence leans on it.

Every step is an array operation over a whole batch. Phrases are compared with their neighbours by place, so a
sentinel at each end stands for "there is none".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pricevane.articles.lexicon import Hits, Lexicon, Role
from pricevane.prices.arrays import Mask

Places = NDArray[np.intp]

REACH = 12  # the most words between a move and its subject
CLOSE = 3  # the most words between a verb and its object
SCOPE = 5  # the most words between a negation and the move that it reverses
# What a statement counts for, where the sentence's first main statement counts 1.
LATER, ASIDE, BYGONE, ASKED = 0.5, 0.35, 0.3, 0.5
TENSES = ("past", "present", "future")
_OPENERS = (Role.COMMA, Role.CONTRAST, Role.REASON, Role.STOP)  # of a clause
_STEPS = (Role.LINK, Role.ORIGIN, Role.PREPOSITION)


@dataclass(frozen=True)
class Statements:
    """sign: what it means for prices, after negation. distance: the words between the move and its subject."""

    sentence: NDArray[np.int32]
    word: NDArray[np.int32]
    subject: NDArray[np.int8]  # a Role
    basket: NDArray[np.int8]  # of the goods that it names, or -1
    sign: NDArray[np.int8]
    distance: NDArray[np.int32]
    weight: NDArray[np.float64]
    negated: Mask
    tense: NDArray[np.int8]  # a place in TENSES


def read_statements(hits: Hits, lexicon: Lexicon, headline: Mask) -> Statements:
    """`headline` marks the sentences in which a commodity's name alone stands for its price."""
    role = lexicon.role[hits.term]

    def holds(phrases: Mask) -> Mask:
        return np.bincount(hits.sentence[phrases], minlength=len(headline)) > 0

    # In running text, "tomatoes rise" is about a price only if money is mentioned.
    priced = headline | holds(_among(role, Role.MONEY, Role.UNIT, Role.PRICE))
    subjects = holds(_among(role, Role.PRICE, Role.SUPPLY, Role.TRADE)) | (priced & holds(role == Role.GOODS))
    subjects |= holds(role == Role.UNIT)
    moves = holds(((role >= Role.MOVE) & (role <= Role.DEAR)) | _among(role, Role.HARM, Role.HALT))
    wanted = (subjects & moves) | holds(_among(role, Role.SHOCK, Role.DEAR))
    return _Parse(hits.where(wanted[hits.sentence] & (role < Role.COMPANY)), lexicon).statements(priced)


def _among(roles: NDArray[np.int8], *wanted: Role) -> Mask:
    found: Mask = roles == np.int8(wanted[0])
    for role in wanted[1:]:
        found |= roles == np.int8(role)
    return found


class _Parse:
    def __init__(self, hits: Hits, lexicon: Lexicon) -> None:
        term = np.pad(hits.term, 1)
        self.sentence = np.pad(hits.sentence, 1, constant_values=-1)
        self.first, self.past = np.pad(hits.first, 1), np.pad(hits.past, 1)
        self.role, self.sign, self.word = lexicon.role[term], lexicon.sign[term], lexicon.word[term]
        self.basket, self.runs_on = lexicon.basket[term], np.pad(hits.runs_on, 1) > 0
        self.role[[0, -1]] = Role.NONE
        self.place = np.arange(len(term))
        self._settle_roles()
        self._cut_clauses()
        self._group_nouns()

    def has(self, *roles: Role) -> Mask:
        return _among(self.role, *roles)

    def previous(self, wanted: Mask, within: NDArray[np.integer]) -> Places:
        """The nearest wanted phrase before each one in the same sentence or clause; 0 if there is none."""
        found = np.roll(np.maximum.accumulate(np.where(wanted, self.place, 0)), 1)
        return np.where((within[found] == within) & (found < self.place), found, 0)

    def following(self, wanted: Mask, within: NDArray[np.integer]) -> Places:
        found = np.roll(np.minimum.accumulate(np.where(wanted, self.place, self.place[-1])[::-1])[::-1], -1)
        return np.where((within[found] == within) & (found > self.place), found, 0)

    def gap(self, other: Places) -> NDArray[np.int32]:
        """The words between each phrase and another; too many where there is no other."""
        between = np.maximum(self.first[other] - self.past, self.first - self.past[other])
        return np.where(other > 0, between, REACH + 1)

    def _settle_roles(self) -> None:
        """Decide the words whose role depends on their neighbours."""
        role, sentence = self.role, self.sentence
        self.noun = role <= Role.OTHER
        moves = (role >= Role.MOVE) & (role <= Role.DEAR)
        supply, harm = role == Role.SUPPLY, self.has(Role.HARM, Role.HALT)
        # "Rain hits output" and "crop damaged", but not "output hits a high".
        harm &= self.gap(self.following(moves, sentence)) > CLOSE
        # "Output halts", but not "the fall in output halts".
        ending = (role == Role.HALT) & moves[self.previous(moves | self.has(*_OPENERS), sentence)]
        role[harm & ~ending & (self.gap(self.previous(supply, sentence)) <= CLOSE)] = Role.MOVE
        role[harm & (self.gap(self.following(supply, sentence)) <= CLOSE)] = Role.CAUSE
        self.move = (role >= Role.MOVE) & (role <= Role.DEAR)
        # "Prices on Monday rose" and "onions, potatoes and rice rose" are one clause each.
        unmoved = self.previous(self.move | (role == Role.SHOCK), sentence) == 0
        opening = np.roll(sentence, 1) != sentence
        role[(role == Role.REASON) & unmoved & (self.previous(self.noun, sentence) > 0)] = Role.PREPOSITION
        fronted = self.previous((role == Role.REASON) & opening, sentence) > 0
        halted = self.previous(role == Role.HALT, sentence) > 0  # "India halts exports, prices surge"
        role[(role == Role.COMMA) & unmoved & ~fronted & ~halted] = Role.NONE

    def _cut_clauses(self) -> None:
        opens = self.has(*_OPENERS)
        opens |= np.roll(self.sentence, 1) != self.sentence
        self.clause: Places = np.cumsum(opens, dtype=np.intp)
        self.opener = np.maximum.accumulate(np.where(opens, self.place, 0))
        self.aside = self.role[self.opener] == Role.REASON

    def in_clause(self, wanted: Mask) -> Mask:
        return np.bincount(self.clause, wanted)[self.clause] > 0

    def _group_nouns(self) -> None:
        """Nouns with no move between them form a group. Its head is what moves: "imports" in "gold imports"."""
        before = self.previous(self.noun | self.move, self.clause)
        joined = self.noun & self.noun[before]
        after = self.following(self.noun | self.move, self.clause)
        rank = np.where(self.role == Role.GOODS, 3, 4)
        rank[self.has(Role.OTHER) & self.noun[after] & (self.gap(after) > 0)] = 2  # "traders say onions"
        preposition = self.previous(self.has(*_STEPS), self.clause)
        governed = self.noun & (self.gap(preposition) <= 2) & (self.previous(self.noun, self.clause)[preposition] > 0)
        rank[governed & joined] = 1  # "gold in the dollar market"
        rank[self.role == Role.PRICE] = 5
        nouns = np.flatnonzero(self.noun)
        starts, group = np.flatnonzero(~joined[nouns]), np.cumsum(~joined[nouns]) - 1
        self.head = np.zeros_like(self.place)
        if len(nouns):
            size = len(self.place)
            self.head[nouns] = (np.maximum.reduceat(rank[nouns] * size + nouns, starts) % size)[group]
            known = self.basket[nouns]
            highest = np.maximum.reduceat(known, starts)
            agree = np.minimum.reduceat(np.where(known < 0, highest[group], known), starts) == highest
            self.basket[nouns] = np.where(agree, highest, -1)[group]
        self.basket[0] = -1

    def _subjects(self) -> tuple[Places, NDArray[np.int32]]:
        """The noun that each move is about, and how far away that is."""
        before, after = self.previous(self.noun, self.clause), self.following(self.noun, self.clause)
        next_move = self.following(self.move, self.clause)
        ahead = self.gap(after)
        measure = _among(self.role[self.head[after]], Role.PRICE, Role.SUPPLY, Role.TRADE, Role.SHOCK)
        step = self.following(self.has(*_STEPS, Role.MONEY), self.clause)
        direct = (ahead <= CLOSE) & ((step == 0) | (step > after)) & ((next_move == 0) | (next_move > after))
        linked = (self.role[step] == Role.LINK) & (self.gap(step) == 0) & (ahead <= CLOSE + 1)
        forward = direct & ((self.role == Role.CAUSE) | (before == 0))  # "cuts output", "rising prices"
        forward |= (ahead == 0) & (measure | (self.role == Role.LEVEL))  # "gold on weak dollar"
        forward |= linked & (measure | (before == 0))  # "a rise in prices"
        subject = np.where(forward, after, before)
        # A clause with no subject borrows the sentence's first: "prices rose, but will fall".
        stated = self.move & (subject > 0) & ~self.aside
        lender = self.previous(stated & (self.previous(stated, self.sentence) == 0), self.sentence)
        lent = np.where(lender > 0, subject[lender], self.previous(self.noun, self.sentence))
        borrows = (subject == 0) & ~self.aside & (lent > 0)
        distance = np.where(borrows, self.first - self.past[self.opener], self.gap(subject))
        return np.where(borrows, lent, subject), np.maximum(distance, 0)

    def _reversals(self) -> tuple[Places, Mask, Mask]:
        """What negates each move, the moves that are undone ("erases gains", "the rise eases"), and those that undo."""
        ends = self.has(Role.FADE, Role.HALT)
        last, coming = self.previous(self.move, self.clause), self.following(self.move | ends, self.clause)

        def governor(*roles: Role) -> Places:
            word = self.previous(self.has(*roles), self.clause)
            return np.where((word > last) & (self.gap(word) <= SCOPE), word, 0)

        negation, undone = governor(Role.NEGATION, Role.DOUBT), governor(Role.UNDO) > 0
        undone |= (governor(Role.ORIGIN) > 0) & (self.role == Role.LEVEL) & (last > 0)  # "slips from a high"
        trailing = (self.role == Role.DOUBT) & (coming == 0) & (self.gap(last) <= SCOPE)  # "rise unlikely"
        negation[last[trailing]] = self.place[trailing]
        ended = np.where(ends & (last == 0), self.previous(self.has(Role.SHOCK), self.clause), last)  # "drought ends"
        fading = self._fading(ends, ended)
        undone[ended[fading & (negation == 0)]] ^= True
        return negation, undone | self._halted(self.has(Role.HALT) & ~fading, last), fading

    def _fading(self, ends: Mask, ended: Places) -> Mask:
        """The verbs whose subject is the move `ended` before them: "the fall in prices slows", "the rally is over"."""
        gap, step = self.gap(ended), self.previous(self.has(*_STEPS), self.clause)
        fronted = (self.previous(self.noun, self.clause) == 0)[ended]
        linked = (self.role[ended + 1] == Role.LINK) & (self.first[ended + 1] == self.past[ended])
        # "Prices halt exports" has an object, and in "the protest against rising prices ends" the move is one.
        acts = (self.gap(self.following(self.noun, self.clause)) <= 1) | (ends & self.runs_on)
        objects = self.gap(self.previous(self.has(Role.PREPOSITION), self.clause)) <= CLOSE
        near = (gap == 0) & ~(self.has(Role.HALT) & acts)
        near |= ends & ~acts & (gap <= 2) & (step < ended) & (self.previous(self.noun, self.clause) <= ended)
        far = fronted & ~acts & (gap <= np.where(ends & linked, REACH, SCOPE))
        fading: Mask = (ends | self.has(Role.EASE)) & (near | far) & (self.role[ended] != Role.EASE)
        return fading & ~(ends & objects[ended])

    def _halted(self, halts: Mask, last: Places) -> Mask:
        """The moves that are a verb's object: "oil halts its slide". "Steps to halt the rise" have not done so yet."""
        verb = self.previous(halts & (self.gap(self.previous(self.has(*_STEPS), self.clause)) > 0), self.clause)
        named = self.has(Role.MOVE, Role.SHOCK)
        named |= self.has(Role.CAUSE) & (self.gap(self.following(self.noun, self.clause)) > 0)  # not "a halt lifts oil"
        return (
            named & (verb > last) & (verb > self.previous(self.has(*_STEPS), self.clause)) & (self.gap(verb) <= SCOPE)
        )

    def statements(self, priced: Mask) -> Statements:
        subject, distance = self._subjects()
        negation, undone, fading = self._reversals()
        negated = negation > 0
        head = self.head[subject]
        kind, polarity = self.role[head], self.sign[head]
        # "Dearer" needs no subject, nor does "X jumps to $9 an ounce", whatever X is.
        unnamed = (subject == 0) & ~self.aside & (self.gap(self.following(self.has(Role.UNIT), self.clause)) <= SCOPE)
        own = self.move & ((self.role == Role.DEAR) | unnamed)
        kind[own], polarity[own], distance[own] = Role.PRICE, 1, 0
        kept = self.move & ~fading & (distance <= REACH) & (kind < Role.OTHER)
        kept[kept] &= (kind[kept] != Role.GOODS) | priced[self.sentence[kept]]
        turned = self.sign * np.where(negated, self.sign[negation], 1) * np.where(undone, -1, 1)
        sign = turned * polarity
        # A shortage or glut that nothing moves speaks for itself.
        alone = (self.role == Role.SHOCK) & ~np.isin(self.place, head[kept])
        kind[alone], distance[alone], subject[alone], head[alone] = Role.SHOCK, 0, self.place[alone], self.place[alone]
        sign[alone] = turned[alone]
        kept |= alone
        weight, tense = self._weights(kept, kind)
        columns: list[NDArray[Any]] = [self.sentence, self.word, kind, self.basket[subject], sign.astype(np.int8)]
        columns += [distance, weight, negated, tense]
        return Statements(*(each[kept] for each in columns))

    def _weights(self, kept: Mask, kind: NDArray[np.int8]) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
        future = self.in_clause(self.has(Role.FUTURE, Role.DOUBT))
        turn = kept & future & (self.role[self.opener] == Role.CONTRAST)  # "..., but will fall"
        past = ~future & (self.in_clause(self.has(Role.PAST)) | (self.following(turn, self.sentence) > 0))
        main = kept & ~past & ~self.aside
        leader = self.previous(main & (kind <= Role.GOODS), self.sentence) > 0
        leader |= (kind > Role.GOODS) & (self.previous(main, self.sentence) > 0)
        weight = np.where(self.aside, ASIDE, np.where(leader, LATER, 1.0)) * np.where(past, BYGONE, 1.0)
        weight *= np.where(self.previous(kept, self.clause) > 0, LATER, 1.0)
        weight *= np.where(self.in_clause(self.has(Role.QUESTION)), ASKED, 1.0)
        return weight, (1 + future.astype(np.int8) - past).astype(np.int8)
