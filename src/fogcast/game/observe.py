"""The only way from a `Game` to what a predictor may read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fogcast.game.game import CARRIER, CONCEALED, GONE, UNKNOWN, Game
from fogcast.game.observation import Observation, PieceState, Shot
from fogcast.game.scenario import SIDES, Roster, Scenario, Side, other


@dataclass(frozen=True, eq=False)
class View:
    """One game from one side. Predictors get `observations`; the two arrays are truth, for scoring and drawing."""

    observations: list[Observation]
    at_frame: np.ndarray  # [frames] index of the observation in force
    seen: np.ndarray  # [frames, enemy pieces] bool

    def bare(self) -> "View":
        return View([observation.bare() for observation in self.observations], self.at_frame, self.seen)


def observe(scenario: Scenario, game: Game, side: Side, sight: str = "game") -> View:
    """One observation when a stage begins, and one whenever anything that `side` knows changes."""
    own, enemy = scenario.rosters[side], scenario.rosters[other(side)]
    seen = _in_sight(scenario, side, sight, game.hexes, game.attributes)
    known = _known(own, enemy, game.hexes, game.attributes, seen)
    shots = game.shots[np.isin(game.shots[:, 1], enemy.columns) & np.isin(game.shots[:, 2], own.columns)]
    fired = np.searchsorted(shots[:, 0], np.arange(len(game)), side="right")  # [frames] shots so far
    before_stage = np.searchsorted(game.stage[shots[:, 0]], game.stage)  # [frames] shots in earlier stages
    knowledge = np.column_stack([game.stage, fired, game.holders, known.reshape(len(game), -1)])
    changed = np.concatenate([[True], (knowledge[1:] != knowledge[:-1]).any(axis=1)])
    named = [Shot(scenario.pieces[shooter].name, scenario.pieces[target].name) for _, shooter, target, _ in shots]
    observations = [
        _observation(
            scenario,
            side,
            int(game.stage[frame]),
            known[frame],
            game.holders[frame],
            tuple(named[before_stage[frame] : fired[frame]]),
            None if game.tick is None else int(game.tick[frame]),
        )
        for frame in np.flatnonzero(changed)
    ]
    return View(observations, np.cumsum(changed) - 1, seen)


def observe_frame(
    scenario: Scenario, side: Side, stage: int, hexes: np.ndarray, attributes: np.ndarray, holders: np.ndarray
) -> Observation:
    """The same door for a game in progress, under `game` sight; the arrays are one frame of a `Game`'s."""
    own, enemy = scenario.rosters[side], scenario.rosters[other(side)]
    seen = _in_sight(scenario, side, "game", hexes[None], attributes[None])
    return _observation(scenario, side, stage, _known(own, enemy, hexes[None], attributes[None], seen)[0], holders)


def _in_sight(scenario: Scenario, side: Side, sight: str, hexes: np.ndarray, attributes: np.ndarray) -> np.ndarray:
    """[frames, enemy pieces] bool"""
    own, enemy = scenario.rosters[side], scenario.rosters[other(side)]
    hides_passengers = scenario.vision(sight).sight.hides_passengers
    targets = hexes[:, enemy.columns]
    level = np.zeros(targets.shape, np.uint8)
    for piece, column in zip(own.pieces, own.columns):
        # A piece stands still for most frames, so look once for each run of them.
        track = np.where(hides_passengers & (attributes[:, column, CARRIER] >= 0), GONE, hexes[:, column])
        starts = [0, *(np.flatnonzero(track[1:] != track[:-1]) + 1).tolist()]
        for start, stop in zip(starts, [*starts[1:], len(track)]):
            if track[start] != GONE:
                watched = scenario.watched_by(piece, int(track[start]), sight)
                np.maximum(level[start:stop], watched[enemy.sight_class, targets[start:stop]], out=level[start:stop])
    seen = (level > (attributes[:, enemy.columns, CONCEALED] > 0)) & (targets != GONE)
    return seen & ~(hides_passengers & (attributes[:, enemy.columns, CARRIER] >= 0))


_UNSEEN = -2


def _known(own: Roster, enemy: Roster, hexes: np.ndarray, attributes: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """[frames, own then enemy pieces, 1 + ATTRIBUTES] hex and attributes, with all that is hidden wiped out."""
    truth = np.concatenate([hexes[..., None], attributes], axis=-1)
    truth[hexes == GONE] = GONE
    theirs = truth[:, enemy.columns]
    theirs[~seen & (theirs[..., 0] != GONE)] = _UNSEEN
    return np.concatenate([truth[:, own.columns], theirs], axis=1)


@lru_cache(4096)
def _piece_state(cols: int, carrier: str | None, hex: int, *values: int) -> PieceState:
    strength, points, marching, concealed, suppressed, fatigue, moved, fired = (
        None if value == UNKNOWN else value for value in values
    )
    marches, hides, cowers, has_moved, has_fired = (
        None if flag is None else bool(flag) for flag in (marching, concealed, suppressed, moved, fired)
    )
    return PieceState(
        divmod(hex, cols), strength, points, marches, hides, cowers, fatigue, has_moved, has_fired, carrier
    )


def _observation(
    scenario: Scenario,
    side: Side,
    stage: int,
    known: np.ndarray,
    holders: np.ndarray,
    shots: Sequence[Shot] = (),
    tick: int | None = None,
) -> Observation:
    own, enemy = scenario.rosters[side], scenario.rosters[other(side)]
    rows, cols = known.tolist(), scenario.board.cols

    def states(roster: Roster, rows: list[list[int]]) -> dict[str, PieceState]:
        return {
            name: _piece_state(cols, roster.names[row[-1]] if row[-1] >= 0 else None, *row[:-1])
            for name, row in zip(roster.names, rows)
            if row[0] >= 0
        }

    return Observation(
        stage,
        states(own, rows),
        states(enemy, rows[len(own) :]),
        tuple(name for name, row in zip(enemy.names, rows[len(own) :]) if row[0] == GONE),
        tuple(None if holder == UNKNOWN else SIDES[holder] for holder in holders.tolist()),
        shots=shots,
        tick=tick,
    )
