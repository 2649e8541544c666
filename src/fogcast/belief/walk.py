"""One enemy move by the rules alone: from where pieces were to where they can have ended."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..board import ALWAYS, Travel
from ..game import Piece, Scenario
from .arrays import TINY, normalise_into, pinned, plausible, row_sums, sigmoid
from .choices import BANDS, Choices, objective_nearness
from .estimate import Estimate, Move, Ride
from .evidence import firing_positions, ride_at_sighting
from .knowledge import MISS, Knowledge

LEAST_SOURCE = 2e-5  # a smaller chance is not worth moving, and stays where it is
MOST_SOURCES = 2500
TRACE = np.float32(1e-20)  # is left where a piece began, since one that is surely aboard needs a row all the same
CROSSING = 0.08  # the chance of passing through a watched hex unseen
HALTS = 0.15  # that a piece which we saw on its way stops there
FIRED_ON_THE_WAY = 0.25  # the weight of a hex from which a piece could not have fired, though it passed one
BOARDING = 0.25  # that a passenger on its carrier's hex gets in
UNLOADING, UNLOADING_NEARBY = -2.6, 3.0  # log-odds that one gets out before, or after, a move; added at an objective


@dataclass(frozen=True, eq=False)
class Walked:
    """The end of a move, before what is seen afterwards."""

    pieces: list[int]  # that were moved: those followed and not known
    by_band: np.ndarray  # [BANDS, pieces moved, hexes] on their own feet or wheels; less than 1 in all if aboard
    estimate: Estimate
    set_out_together: dict[int, float]  # passenger -> the chance that it was aboard at all in this move

    @cached_property
    def places(self) -> np.ndarray:
        """[pieces moved, hexes]"""
        return self.estimate.places.take(self.pieces, axis=0)


class Walk:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._unloading = sigmoid(UNLOADING + UNLOADING_NEARBY * objective_nearness(scenario)).astype(np.float32)
        self._choices: dict[tuple[Travel, float], Choices] = {}

    def choices(self, piece: Piece) -> Choices:
        key = piece.travel, piece.movement
        if key not in self._choices:
            self._choices[key] = Choices(self.scenario, piece)
        return self._choices[key]

    def advance(self, move: Move, now: Knowledge) -> Walked:
        origin, enemy, known = move.origin, now.perspective.enemy, now.known
        pieces = [piece for piece in now.followed() if piece not in known and move.during.has_entered(piece)]
        by_band = np.empty((BANDS, len(pieces), self.scenario.board.size), np.float32)
        starts, alone = pinned(origin.alone, move.during.sighted), pinned(origin.alone, known)
        rest, rides, together = np.zeros(origin.rest.shape, np.float32), {}, {}
        for piece, hex in known.items():
            rest[piece, hex] = (origin.rest[piece, hex] + 1) * origin.alone[piece, hex]
        for rows in _moving_alike([enemy.pieces[piece] for piece in pieces]):
            group = [pieces[row] for row in rows]
            for piece in group:
                if ride := self._ride(move, piece):
                    rides[piece], together[piece] = self._carry(move, piece, ride, alone[ride.carrier], starts[piece])
            for row, piece, ends in zip(rows, group, self._walk(move, group, starts.take(group, axis=0))):
                by_band[:, row] = ends
                ended = row_sums(ends.T)
                stayed = np.minimum(ends[0], origin.alone[piece]) / (ended + TINY)
                np.multiply(origin.rest[piece] + 1, stayed, out=rest[piece])
                ended += TRACE * move.sources[piece]
                normalise_into(alone[piece], ended)
        return Walked(pieces, by_band, Estimate(alone, origin.alive, rest, rides), together)

    def _ride(self, move: Move, piece: int) -> Ride | None:
        """The one choice of carrier: the one that it was seen in or is likely to be in, or one that it may board."""
        during, origin = move.during, move.origin
        carriers = [each for each in during.perspective.enemy.carriers[piece] if during.has_entered(each)]
        if carriers:
            dead = during.dead()
            carriers = [each for each in carriers if each not in dead]
        if not carriers:
            return None
        if piece in during.sighted:
            return ride_at_sighting(during, piece) or self._boarding(piece, carriers, move.sources)
        ride = origin.rides.get(piece)
        if ride and ride.carrier in carriers and origin.aboard(piece) > BOARDING:
            return ride
        boarding = self._boarding(piece, carriers, origin.alone)
        if ride and ride.carrier == boarding.carrier:
            return Ride(ride.carrier, np.maximum(ride.aboard, boarding.aboard))
        return boarding

    @staticmethod
    def _boarding(piece: int, carriers: list[int], places: np.ndarray) -> Ride:
        together = places[carriers] @ places[piece]
        together[0] += 0.01  # the usual carrier wins a near tie
        return Ride(carriers[int(together.argmax())], np.float32(BOARDING) * places[piece])

    def _carry(
        self, move: Move, piece: int, ride: Ride, carrier_end: np.ndarray, source: np.ndarray
    ) -> tuple[Ride, float]:
        """The ride after the move, and the chance that it began. `source` [hexes] becomes the share that walks."""
        during = move.during
        carrier_start = (move.sources if piece in during.sighted else move.origin.alone)[ride.carrier]
        riding = carrier_start * ride.aboard
        aboard = min(float(riding.sum()), 1.0)
        # Getting out where we watch would have been seen.
        enemy = during.perspective.enemy
        can_stand = self.scenario.movement(enemy.pieces[piece].travel).passable
        unloading = self._unloading * can_stand * MISS.take(during.watched[enemy.sight_class[piece]])
        before = riding * unloading
        carried = np.float32(max(aboard - float(before.sum()), 0))
        source *= 1 - aboard
        source += before + carried * carrier_end * unloading
        return Ride(ride.carrier, carried * (1 - unloading)), aboard

    def _walk(self, move: Move, group: list[int], sources: np.ndarray) -> Iterator[np.ndarray]:
        """[BANDS, hexes] for each of a `group` of pieces that move alike, from `sources` [group, hexes]."""
        during = move.during
        choices = self.choices(during.perspective.enemy.pieces[group[0]])
        staying = sources.copy()
        for row, piece in enumerate(group):
            if piece in during.sighted:  # it goes on from there, which is another matter than setting out
                staying[row, during.sighted[piece]] = 0
        origins = _worth_moving(staying)
        going = staying.take(origins, axis=1)  # [group, origins]
        if len(origins):
            spread = choices.table.spreader(origins)
            rest = move.origin.rest.take(group, axis=0).take(origins, axis=1)
            going *= 1 - choices.staying(origins, rest, move.number)

        for piece, source, stays, goes in zip(group, sources, staying, going):
            if goes.any():
                ends = spread(goes).reshape(BANDS, -1)
                stays[origins] -= goes
            else:
                ends = np.zeros((BANDS, len(source)), np.float32)
            ends[0] += stays
            if piece in during.sighted:
                cells, chances = self.onward(move, piece)
                ends.reshape(-1)[cells] += source[during.sighted[piece]] * chances
            if during.watched is not during.perspective.blind or during.unseen_shots:
                self._keep_out_of_sight(during, piece, source, ends)
            yield ends

    def onward(self, move: Move, piece: int, until: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Cells of [BANDS, hexes] and their chances, for a piece that was seen in `move`, by its end or a tick."""
        sighting, span = move.during.last[piece], self.scenario.ticks_per_stage
        spec = move.during.perspective.enemy.pieces[piece]
        choices, hex, origin = self.choices(spec), sighting.hex, move.origin
        spent, left, halts = 0.0, float(spec.movement), HALTS
        if origin.places[piece, hex] > 0.5:  # it has yet to set out
            halts = float(choices.staying(np.array(hex), origin.rest[piece, hex], move.number))
        elif not (span or spec.carriers):
            cost = choices.movement.costs_into(hex, choices.reach.dearest)[plausible(origin.places[piece], 1e-3)].min()
            spent = float(cost) if np.isfinite(cost) else 0.0
        if span and sighting.tick is not None:
            left *= max((sighting.stage * span if until is None else until) - sighting.tick, 0) / span
            halts = 1 - (1 - halts) * min(left / max(min(spec.movement, 1), 1e-9), 1)  # no time even for one step
        elif sighting.state.points is not None and sighting.state.moved is not False:
            left = sighting.state.points + 0.5
        return choices.onward(hex, spent, round(left, 1), round(halts, 2))

    def _keep_out_of_sight(self, during: Knowledge, piece: int, source: np.ndarray, ends: np.ndarray) -> None:
        """Weigh down, in `ends` [BANDS, hexes], the hexes that it could not have reached unseen, or after its shot."""
        enemy, total = during.perspective.enemy, float(row_sums(source))
        reach = self.scenario.reach(enemy.pieces[piece])
        barred = during.watched[enemy.sight_class[piece]] == ALWAYS
        changed = False
        if total > 0.02 and (ends[1:] @ barred.astype(np.float32)).sum() > 0.02 * total:
            ends[1:] *= np.maximum(reach.from_any(plausible(source, 1e-3), barred), CROSSING, dtype=np.float32)
            changed = True
        if shots := [shot for shot in during.unseen_shots if shot.shooter == piece]:
            positions = firing_positions(during.perspective, shots[-1])
            passed = np.flatnonzero(positions & (row_sums(ends.T) > 0))
            if len(passed):
                after = reach.from_any(passed)
                ends *= np.where(positions, 1, FIRED_ON_THE_WAY * after + 1e-4).astype(np.float32)
                changed = True
        if changed:
            ends *= np.float32(total) / max(row_sums(ends).sum(), TINY)


def _moving_alike(specs: list[Piece]) -> list[list[int]]:
    """Groups of places in `specs`. Carriers go first, since a passenger may get out where its carrier stops."""
    groups = defaultdict(list)
    for row, spec in enumerate(specs):
        groups[bool(spec.carriers), spec.travel, spec.movement].append(row)
    return [groups[key] for key in sorted(groups)]


def _worth_moving(sources: np.ndarray) -> np.ndarray:
    """The flat hexes on which any of `sources` [pieces, hexes] has a chance that is worth moving."""
    most = sources.max(axis=0)
    origins = (most > LEAST_SOURCE).nonzero()[0]
    if len(origins) > MOST_SOURCES:
        origins = np.flatnonzero(most > np.partition(most, -MOST_SOURCES)[-MOST_SOURCES])
    return origins
