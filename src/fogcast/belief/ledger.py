"""How much of the enemy is left, and under which names, where pieces split and merge or the score is public.

Splitting and merging keep each kind's strength, so a new name takes its share from the hidden pieces that it could
have come from. A hidden piece therefore stands for itself and for all that has split from it unseen.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .casualties import Casualties
from .estimate import Estimate
from .knowledge import Knowledge, Perspective
from .losses import weigh

NEAR = 3  # hexes within which a piece's chances count towards its being a newcomer's source
FAR_SOURCE = 0.02  # the weight of a source that is nowhere near, against the nearest
MERGED_IN_SIGHT = 1000  # and of one that was on that very hex a moment ago
LEAST_DOUBT = 0.02  # the weight of a piece that seems whole, when the score says that some piece is not
MOST_WITHOUT_SCORE = 0.95  # of its sources that a newcomer takes, since it may be a reinforcement
NEGLIGIBLE = 0.005


class Ledger(NamedTuple):
    """Nothing in here is ever changed in place."""

    alive: np.ndarray  # [pieces] the chance that each is in play; 0 for one that we have yet to hear of
    strength: np.ndarray  # [pieces] what it has if so
    bound: float  # value times strength, summed, that the enemy has at most
    is_scored: bool = False  # whether `bound` is the public score

    @classmethod
    def first(cls, known: Knowledge) -> "Ledger":
        pieces = known.perspective.enemy.pieces
        strength = np.array([known.strength.get(place, piece.strength) for place, piece in enumerate(pieces)], float)
        alive = np.array([piece.listed or place in known.last for place, piece in enumerate(pieces)]) & (strength > 0)
        bound = float((alive * strength) @ [piece.value for piece in pieces])
        return cls(alive.astype(float), np.maximum(strength, 1), bound)

    def grown(self, perspective: Perspective) -> "Ledger":
        """With the pieces that have joined the end of the roster."""
        joined = [piece.strength for piece in perspective.enemy.pieces[len(self.alive) :]]
        return self._replace(alive=np.pad(self.alive, (0, len(joined))), strength=np.append(self.strength, joined))

    def chances(self, now: Knowledge, by_rides: np.ndarray) -> np.ndarray:
        """[pieces] of being in play. `by_rides` is the filter's own estimate, which the score makes needless."""
        alive, enemy = self.alive * (1 if self.is_scored else by_rides), now.perspective.enemy
        for piece, carriers in enumerate(enemy.carriers):
            if not now.has_entered(piece):
                alive[piece] = 0
            # The score says nothing of a munition, which lasts no longer than the vehicle that it belongs to.
            elif carriers and not enemy.pieces[piece].value and now.has_entered(carriers[0]):
                alive[piece] = min(alive[piece], alive[carriers[0]])
        return alive

    def noted(self, before: Knowledge, now: Knowledge, prior: Callable[[], Estimate]) -> "Ledger":
        """After the observation that led from `before` to `now`. `prior` says where the pieces were expected."""
        told, score = self._told(before, now), now.observation.remaining
        shown = {piece: now.last[piece].state.strength or self.strength[piece] for piece in now.seen}
        as_expected = all(self.alive[piece] == 1 and self.strength[piece] == left for piece, left in shown.items())
        if as_expected and not told and score in (None, self.bound):
            return self if score is None or self.is_scored else self._replace(is_scored=True)
        books = _Books(self, before, now, prior())
        books.enter_losses(told, score)
        books.enter_sightings(shown, score)
        bound = max(books.bound, books.total()) if score is None else score
        return Ledger(books.alive, books.strength, bound, self.is_scored or score is not None)

    def _told(self, before: Knowledge, now: Knowledge) -> dict[int, float]:
        """piece -> the loss that this observation is the first to tell of"""
        index, observation, earlier = now.perspective.enemy.index, now.observation, before.observation
        old_hits, old_wounds = (earlier.hits, earlier.wounds) if earlier.stage == observation.stage else ((), ())
        told: Counter[int] = Counter()
        for hit in observation.hits[len(old_hits) :]:
            told[index[hit.target]] += hit.loss
        for wound in observation.wounds[len(old_wounds) :]:
            told[index[wound.target]] += wound.loss
        losses: dict[int, float] = {piece: loss for piece, loss in told.items() if loss}
        return losses | {index[name]: np.inf for name in observation.destroyed if self.alive[index[name]]}


class _Books:
    """A ledger while one observation is entered in it."""

    def __init__(self, ledger: Ledger, before: Knowledge, now: Knowledge, prior: Estimate) -> None:
        self.before, self.now, self.prior = before, now, prior
        self.scenario, self.enemy = now.perspective.scenario, now.perspective.enemy
        self.alive, self.strength, self.bound = ledger.alive.copy(), ledger.strength.copy(), ledger.bound
        self.values = np.array([piece.value for piece in self.enemy.pieces], float)  # [pieces]
        self.is_stand_in = np.array([piece.listed and not piece.starts for piece in self.enemy.pieces])  # [pieces]

    def total(self) -> float:
        return float(self.values @ (self.alive * self.strength))

    def enter_losses(self, told: dict[int, float], score: float | None) -> None:
        outcomes, total = None, self.total()
        if score is not None and score < self.bound:
            cases = Casualties(self.before, self.now, self.prior, self.alive, self.strength, told).cases()
            outcomes = weigh(cases, self.values.tolist(), round(self.bound - score), round(self.bound - total))
        died, lost = np.zeros_like(self.alive), np.zeros_like(self.alive)  # [pieces] the chance, and the mean loss
        for chance, losses in [(1.0, told)] if outcomes is None else outcomes:
            for piece, loss in losses.items():
                if loss >= self.strength[piece] - NEGLIGIBLE:
                    died[piece] += chance
                else:
                    lost[piece] += chance * loss
        died[died < NEGLIGIBLE], lost[lost < NEGLIGIBLE] = 0, 0
        died[died > 1 - NEGLIGIBLE] = 1
        self.alive = np.maximum(self.alive - died, 0)
        self.strength = np.maximum(self.strength - lost / np.maximum(self.alive, NEGLIGIBLE), 1)
        if outcomes is None:
            for piece, (spec, carriers) in enumerate(zip(self.enemy.pieces, self.enemy.carriers)):
                if spec.kind in self.scenario.tethered and carriers and died[carriers[0]] == 1:
                    self.alive[piece] = 0
        self.bound = self.bound - (total - self.total()) if score is None else score

    def enter_sightings(self, shown: dict[int, float], score: float | None) -> None:
        gains = {piece: left - self.alive[piece] * self.strength[piece] for piece, left in shown.items()}
        for piece, left in shown.items():
            self.alive[piece], self.strength[piece] = 1, left
        for piece, gain in gains.items():
            if self.values[piece]:
                gain = min(gain, (self.total() - self.bound) / self.values[piece])
            sources = self._sources(piece) if gain > NEGLIGIBLE else []
            if sources:
                available = float(self.alive[sources] @ self.strength[sources])
                amount = min(gain, available * MOST_WITHOUT_SCORE) if score is None else gain
                self._take(amount, sources, np.ones(len(sources)), self._nearness(sources, self.now.seen[piece]))
        if score is not None:
            self._hand_to_offshoots(gains, score)
        hidden = [piece for piece in self._hidden() if self.values[piece]]
        if score is not None and hidden and self.total() > score + NEGLIGIBLE:
            doubt = np.maximum(1 - self.alive[hidden], np.where(self.is_stand_in[hidden], 1, LEAST_DOUBT))
            self._take(self.total() - score, hidden, self.values[hidden], doubt)

    def _hand_to_offshoots(self, gains: dict[int, float], score: float) -> None:
        """What a piece in sight lacks, and the score says is still in play, has split from it."""
        for name, parent_name in self.scenario.offshoots.items():
            offshoot, parent = self.enemy.index[name], self.enemy.index[parent_name]
            if gains.get(parent, 0) < 0 < self.values[offshoot]:
                handed = min(-gains[parent], (score - self.total()) / self.values[offshoot])
                if handed > NEGLIGIBLE:
                    share = self.alive[offshoot] * self.strength[offshoot] + handed
                    self.alive[offshoot], self.strength[offshoot] = min(share, 1), max(share, 1)

    def _hidden(self) -> list[int]:
        return [piece for piece in np.flatnonzero(self.alive).tolist() if piece not in self.now.seen]

    def _sources(self, taker: int) -> list[int]:
        """The hidden pieces that `taker`'s strength may have been booked under."""
        kind = self.enemy.pieces[taker].kind
        twins = [piece for piece in self._hidden() if self.enemy.pieces[piece].kind == kind]
        if kind in self.scenario.splitting:
            return twins
        return [piece for piece in twins if self.is_stand_in[piece] or self.alive[piece] < 1]

    def _nearness(self, sources: list[int], hex: int) -> np.ndarray:
        """[sources] how readily each gives up strength to a piece on `hex`."""
        around = np.flatnonzero(self.scenario.board.distances_from(hex) <= NEAR)
        chances = self.prior.places[sources][:, around].sum(axis=1, dtype=float)
        weights = chances / max(chances.max(), 1e-30) + FAR_SOURCE
        return np.where([self.before.seen.get(piece) == hex for piece in sources], MERGED_IN_SIGHT, weights)

    def _take(self, amount: float, sources: list[int], worth: np.ndarray, readiness: np.ndarray) -> None:
        """Take `amount` of strength times `worth` [sources]. Each share decays at its own rate until enough is gone."""
        shares = self.alive[sources] * self.strength[sources]
        to_keep = worth @ shares - amount
        if to_keep <= NEGLIGIBLE:
            self.alive[sources] = 0
            return
        for _ in range(50):  # Newton's method; the sum is convex, so it never overshoots
            surplus = worth @ shares - to_keep
            if surplus < 1e-9:
                break
            shares = shares * np.exp(-readiness * surplus / (worth @ (readiness * shares)))
        for piece, share in zip(sources, shares.tolist()):
            # A piece that is surely there grows weaker before it grows doubtful.
            if self.alive[piece] == 1 and not self.is_stand_in[piece]:
                self.strength[piece] = max(share, 1)
            alive = share / self.strength[piece]
            is_spent = alive < NEGLIGIBLE and (not self.enemy.pieces[piece].listed or piece in self.before.seen)
            self.alive[piece] = 0 if is_spent else alive
