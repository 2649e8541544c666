"""A side's own moves: what it risked on each hex in reach, and the moves that had a far safer way."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fogcast.belief import Belief
from fogcast.belief.threats import Threats
from fogcast.board.reach import ROUNDING
from fogcast.errors import FogcastError
from fogcast.game import Piece, Scenario, Side
from fogcast.render.packing import Blocks, tracks
from fogcast.render.replay.course import Course

RECKLESS = 0.25  # how much likelier a move must be seen than another way to the same place
CAUTIONS = (10, 1, 0.25)  # the safest way may take too long, so bolder ones are tried in turn
NO_LAYER = -1


def _looks(belief: Belief, piece: Piece) -> Hashable:
    """All that an own piece's exposure depends on."""
    state = belief.observation.own[piece.name]
    return piece.seen_as, state.hex if state.concealed else None


def _suffers(belief: Belief, piece: Piece) -> Hashable:
    """All that an own piece's danger depends on."""
    enemies = {(enemy.kind, enemy.travel): enemy for enemy in belief.roster.pieces}
    weapons = tuple(belief.scenario.weapon(enemy, piece) for enemy in enemies.values())
    return _looks(belief, piece), weapons, belief.observation.own[piece.name].strength or piece.strength


class Risks:
    """For each own piece, as each of its side's stages begins: its exposure and danger on the hexes in its reach."""

    def __init__(self, scenario: Scenario, side: Side, steps: int) -> None:
        self.scenario, self.own = scenario, scenario.rosters[side]
        self.blocks = Blocks()
        self.offsets = np.full((steps, len(self.own)), NO_LAYER, np.int32)  # [steps, own pieces]
        self.stages = np.zeros_like(self.offsets)  # [steps, own pieces] when it was worked out

    def note(self, belief: Belief, step: int) -> dict[int, np.ndarray]:
        """It is shown from `step` until the next call's. Returns each piece's exposure [hexes], by its column."""
        scenario, stage = self.scenario, belief.observation.stage
        self.offsets[step:], self.stages[step:] = NO_LAYER, stage
        pieces = {name: self.own.pieces[self.own.index[name]] for name in belief.observation.own}
        reach = {
            name: scenario.reach(pieces[name]).of(scenario.board.flat(state.hex)).hexes
            for name, state in belief.observation.own.items()
        }
        exposures = self._shared(belief.exposure, reach, lambda name: _looks(belief, pieces[name]))
        dangers = self._shared(belief.danger, reach, lambda name: _suffers(belief, pieces[name]))
        for name, hexes in reach.items():
            per_cent_seen, hundredths_lost = np.rint(100 * exposures[name][hexes]), np.rint(100 * dangers[name][hexes])
            self.offsets[step:, self.own.index[name]] = self.blocks.add_values(hexes, per_cent_seen, hundredths_lost)
        return {int(self.own.columns[self.own.index[name]]): exposure for name, exposure in exposures.items()}

    def _shared(
        self, question: Callable, reach: dict[str, np.ndarray], likeness: Callable[[str], Hashable]
    ) -> dict[str, np.ndarray]:
        """For each piece, the answer [hexes] on its `reach`. It is asked once for all pieces that are alike."""
        groups = defaultdict(list)
        answers: dict[str, np.ndarray] = {}
        for name in reach:
            groups[likeness(name)].append(name)
        for group in groups.values():
            hexes = np.unique(np.concatenate([reach[name] for name in group]))
            answer = np.zeros(self.scenario.board.size, np.float32)
            answer[hexes] = question(group[0], hexes=hexes)
            answers |= dict.fromkeys(group, answer)
        return answers

    def for_page(self) -> dict[str, Any]:
        return {"blocks": self.blocks.packed(), "tracks": tracks(self.offsets, self.stages)}


class Move(NamedTuple):
    """One piece's way through a stage, or up to where it stopped to fire, load, unload or take an objective."""

    column: int
    before: int  # the last step at which it had not set out
    arrived: int  # the step at which it got there
    path: list[int]  # flat hexes, both ends included


class RecklessMove(NamedTuple):
    move: Move
    seen: float  # the chance, by the belief before it set out
    better_path: list[int]
    better_seen: float


def own_moves(scenario: Scenario, side: Side, known: Course) -> list[Move]:
    """Left out are one with a jump, whose way is not known, and one that doubles back, which was made to look."""
    moves, riders = [], np.flatnonzero((known.carrier >= 0).any(axis=0))
    for column in scenario.rosters[side].columns.tolist():
        for steps in _runs_of_steps(scenario, known, column, riders):
            path = known.hexes[[steps[0] - 1, *steps], column]
            is_whole = (scenario.board.distance(path[:-1], path[1:]) == 1).all()
            if is_whole and len(set(path.tolist())) == len(path):
                moves.append(Move(column, int(steps[0]) - 1, int(steps[-1]), path.tolist()))
    return moves


def _runs_of_steps(scenario: Scenario, known: Course, column: int, riders: np.ndarray) -> Iterator[np.ndarray]:
    """The steps at which a piece enters a hex under its own power, split where a move ends."""
    hexes, rides = known.hexes[:, column], known.carrier[:, column] >= 0
    walks = (hexes[1:] != hexes[:-1]) & (hexes[1:] >= 0) & (hexes[:-1] >= 0) & ~rides[1:] & ~rides[:-1]
    steps = np.flatnonzero(walks) + 1
    if not len(steps):
        return
    load = (known.carrier[:, riders] == column).sum(axis=1)
    fired = known.stop_at[known.shots[known.shots[:, 1] == column, 0]]
    leaves_objective = steps[np.isin(hexes[steps - 1], scenario.objective_hexes)]
    halts = np.sort(np.concatenate([fired, leaves_objective, np.flatnonzero(np.diff(load)) + 1]))
    halts_so_far = np.searchsorted(halts, steps, side="right")
    ends = (np.diff(halts_so_far) > 0) | (np.diff(known.stage[steps]) > 0)
    yield from np.split(steps, np.flatnonzero(ends) + 1)


def suspects(moves: Sequence[Move], exposures: Mapping[int, np.ndarray]) -> list[Move]:
    """The moves that pass a hex far more exposed than the one they end on, the worst first."""

    def excess(move: Move) -> float:
        along = exposures[move.column][move.path[1:]]
        return float(along.max() - along[-1])

    known = [move for move in moves if move.column in exposures]
    return sorted((move for move in known if excess(move) >= RECKLESS), key=excess, reverse=True)


def reckless(belief: Belief, move: Move) -> RecklessMove | None:
    """Whether another way to the same place, within the stage, was far less exposed."""
    board, piece = belief.scenario.board, belief.scenario.pieces[move.column]
    state = belief.observation.own.get(piece.name)
    if state is None or board.flat(state.hex) != move.path[0] or len(move.path) <= 2:
        return None
    # No way can be safer than its last hex alone, and that is far cheaper to find out than a route.
    seen, at_least = Threats(belief, piece).seen_on([np.array(move.path[1:]), np.array(move.path[-1:])]).tolist()
    if seen - at_least < RECKLESS:
        return None
    points = piece.movement if state.points is None else state.points
    for caution in CAUTIONS:
        try:
            route = belief.route(piece.name, board.unflat(move.path[-1]), caution)
        except FogcastError:  # the recorded move broke the rules
            return None
        if seen - route.seen < RECKLESS:
            return None
        if route.cost <= points + ROUNDING:
            return RecklessMove(move, seen, [board.flat(place) for place in route.path], route.seen)
    return None
