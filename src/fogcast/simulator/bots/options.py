"""Where a piece could move, and what each hex promises by our belief."""

import numpy as np

from fogcast.belief import Belief
from fogcast.board.reach import ROUNDING
from fogcast.game import Piece
from fogcast.simulator.orders import Order

WORLDS = 24  # over which damage is averaged
PULL = 0.2  # the share of an objective's value that one move towards it is worth
HELD = 0.3  # how much an objective that we hold draws a piece, beside one that we lack
SHARED = 0.7  # what each friend that is nearer multiplies an objective's draw by
PER_MOVE = 0.6  # and each move that it is away


class Options:
    """Each array is [options]; all but `hexes` and `march` are in points of score."""

    def __init__(self, belief: Belief, piece: Piece, rng: np.random.Generator) -> None:
        self.belief, self.piece, self.scenario, self.board = belief, piece, belief.scenario, belief.scenario.board
        self.state = belief.observation.own[piece.name]
        self.here = self.board.flat(self.state.hex)
        self.movement = self.scenario.movement(piece.travel)
        self.hexes, self.march = self._reach()
        self.staying = int(np.searchsorted(self.hexes, self.here))  # the option that goes nowhere
        # A point of strength counts twice: one side loses it, and the other scores it.
        self.damage = 2 * self._damage(rng) * (~self.march & (not self.state.suppressed))
        self.danger = 2 * piece.value * belief.danger(piece.name, self.hexes)
        self.progress = self._progress() + 1e-3 * rng.random(len(self.hexes))  # ties fall at random
        self.capture = self._capture()
        self.merit = self.damage - self.danger + self.progress + self.capture

    def order(self, option: int) -> Order:
        if option == self.staying and not self.state.carrier:
            return Order(conceal=True)
        return Order(self.board.unflat(self.hexes[option]), march=bool(self.march[option]))

    def _reach(self) -> tuple[np.ndarray, np.ndarray]:
        """The flat hexes that have room and no enemy in sight, and whether it must march to get to each."""
        observation, points = self.belief.observation, self.piece.movement + ROUNDING
        walked = self.movement.unhurried.costs_from(self.here, points) < np.inf
        if self.scenario.ticks_per_stage:  # in real time, a step that costs more than a stage's points is only slow
            walked[self.board.neighbours[self.here][np.isfinite(self.movement.steps[self.here])]] = True
        reached = walked | (self.movement.costs_from(self.here, points) < np.inf)
        standing = [state.hex for state in observation.own.values() if not state.carrier]
        full = [place for place in standing if standing.count(place) >= (self.scenario.stacking or np.inf)]
        for place in (*full, *(state.hex for state in observation.seen.values())):
            reached[self.board.flat(place)] = False
        reached[self.here] = True
        hexes = np.flatnonzero(reached)
        return hexes, ~walked[hexes]

    def _damage(self, rng: np.random.Generator) -> np.ndarray:
        """The value that the best shot from each hex would take, averaged over worlds."""
        scenario, belief, board, hexes = self.scenario, self.belief, self.board, self.hexes
        worlds = belief.draw(WORLDS, rng)
        at = np.maximum(worlds.hexes, 0)  # [worlds, enemies]
        cells = belief.roster.sight_class * board.size + at
        watched = np.array([scenario.watched_by(self.piece, hex, "game").take(cells) for hex in hexes.tolist()])
        watched *= (worlds.hexes >= 0) & (worlds.carrier < 0)  # [options, worlds, enemies]
        value = np.zeros(watched.shape)
        for index, enemy in enumerate(belief.roster.pieces):
            seen = belief.observation.seen.get(enemy.name)
            on_view = watched[..., index] > bool(seen and seen.concealed)
            if on_view.any() and (weapon := scenario.weapon(self.piece, enemy)):
                hit = weapon.chance(board.distance(hexes[:, None], at[:, index]), board.cover[at[:, index]])
                value[..., index] = on_view * hit * enemy.value * weapon.mean_loss(belief.strength[index])
        return value.max(axis=2).mean(axis=1)

    def _objectives(self) -> list[tuple[int, float, bool]]:
        """Each one's flat hex and value, and whether we hold it."""
        scenario = self.scenario
        holders = self.belief.observation.objectives or [None] * len(scenario.objectives)
        each = zip(scenario.objective_hexes, scenario.objectives, holders)
        return [(hex, objective.value, holder == self.belief.side) for hex, objective, holder in each]

    def _progress(self) -> np.ndarray:
        """Towards the objective that draws the piece most."""
        friends = [self.board.flat(state.hex) for state in self.belief.observation.own.values() if not state.carrier]
        progress, strongest = np.zeros(len(self.hexes)), 0.0
        for hex, value, held in self._objectives():
            moves = self.movement.costs_to(hex) / self.piece.movement  # [hexes]
            worth, friends_nearer = value * (HELD if held else 1), np.sum(moves[friends] < moves[self.here])
            draw = worth * SHARED**friends_nearer * PER_MOVE ** float(moves[self.here])
            if draw > strongest:
                progress, strongest = PULL * worth * np.maximum(moves[self.here] - moves[self.hexes], -2), draw
        return progress

    def _capture(self) -> np.ndarray:
        """The value of an objective that the piece would take, if no enemy is next to it."""
        belief, gain = self.belief, np.zeros(len(self.hexes))
        for hex, value, held in self._objectives():
            if not held and self.piece.travel != "air" and hex in self.hexes:
                guards = belief.probabilities[:, self.board.distances_from(hex) <= 1].sum(axis=1) * belief.alive
                gain[self.hexes == hex] += value * np.prod(1 - np.minimum(guards, 1))
        return gain
