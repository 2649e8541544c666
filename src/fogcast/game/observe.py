"""The only way from a `Game` to what a predictor may read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .game import CARRIER, CONCEALED, DESTROYED, UNKNOWN, WAITING, Game
from .observation import Hit, Observation, PieceState, Shot
from .pieces import SIDES, Roster, Side, other
from .scenario import Scenario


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
    sides = np.isin(game.shots[:, 1:3], own.columns)  # [shots, 2] whether the shooter, and the target, is ours
    shots = game.shots[sides[:, 0] != sides[:, 1]]
    fired = np.searchsorted(shots[:, 0], np.arange(len(game)), side="right")  # [frames] shots so far
    before_stage = np.searchsorted(game.stage[shots[:, 0]], game.stage)  # [frames] shots in earlier stages
    knowledge = np.column_stack([game.stage, fired, game.holders, known.reshape(len(game), -1)])
    changed = np.concatenate([[True], (knowledge[1:] != knowledge[:-1]).any(axis=1)])
    logged = shots[:, 1:].tolist()
    observations = [
        _observation(
            scenario,
            side,
            int(game.stage[frame]),
            known[frame],
            game.holders[frame],
            logged[before_stage[frame] : fired[frame]],
            None if game.tick is None else int(game.tick[frame]),
        )
        for frame in np.flatnonzero(changed)
    ]
    return View(observations, np.cumsum(changed) - 1, seen)


def observe_frame(
    scenario: Scenario,
    side: Side,
    stage: int,
    hexes: np.ndarray,
    attributes: np.ndarray,
    holders: np.ndarray,
    shots: Sequence[Sequence[int]] = (),
    tick: int | None = None,
) -> Observation:
    """The same door for a game in progress, under `game` sight; the arrays are one frame of a `Game`'s.

    `shots` are both sides' so far in this stage, each as shooter, target and strength lost.
    """
    own, enemy = scenario.rosters[side], scenario.rosters[other(side)]
    seen = _in_sight(scenario, side, "game", hexes[None], attributes[None])
    known = _known(own, enemy, hexes[None], attributes[None], seen)[0]
    return _observation(scenario, side, stage, known, holders, shots, tick)


def _in_sight(scenario: Scenario, side: Side, sight: str, hexes: np.ndarray, attributes: np.ndarray) -> np.ndarray:
    """[frames, enemy pieces] bool"""
    own, enemy = scenario.rosters[side], scenario.rosters[other(side)]
    hides_passengers = scenario.vision(sight).sight.hides_passengers
    targets = hexes[:, enemy.columns]
    level = np.zeros(targets.shape, np.uint8)
    for piece, column in zip(own.pieces, own.columns):
        # A piece stands still for most frames, so look once for each run of them.
        track = np.where(hides_passengers & (attributes[:, column, CARRIER] >= 0), WAITING, hexes[:, column])
        starts = [0, *(np.flatnonzero(track[1:] != track[:-1]) + 1).tolist()]
        for start, stop in zip(starts, [*starts[1:], len(track)]):
            if track[start] >= 0:
                watched = scenario.watched_by(piece, int(track[start]), sight)
                np.maximum(level[start:stop], watched[enemy.sight_class, targets[start:stop]], out=level[start:stop])
    seen = (level > (attributes[:, enemy.columns, CONCEALED] > 0)) & (targets >= 0)
    return seen & ~(hides_passengers & (attributes[:, enemy.columns, CARRIER] >= 0))


def _known(own: Roster, enemy: Roster, hexes: np.ndarray, attributes: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """[frames, own then enemy pieces, 1 + ATTRIBUTES] hex and attributes, with all that is hidden wiped out."""
    truth = np.concatenate([hexes[..., None], attributes], axis=-1)
    truth[hexes < 0, 1:] = UNKNOWN
    theirs = truth[:, enemy.columns]
    # A hidden enemy must look just like one that is off the map.
    theirs[~seen & (theirs[..., 0] != DESTROYED)] = WAITING
    return np.concatenate([truth[:, own.columns], theirs], axis=1)


@lru_cache(4096)
def _piece_state(cols: int, carrier: str | None, kind: str | None, hex: int, *values: int) -> PieceState:
    strength, points, marching, concealed, suppressed, fatigue, moved, fired = (
        None if value == UNKNOWN else value for value in values
    )
    marches, hides, cowers, has_moved, has_fired = (
        None if flag is None else bool(flag) for flag in (marching, concealed, suppressed, moved, fired)
    )
    return PieceState(
        divmod(hex, cols), strength, points, marches, hides, cowers, fatigue, has_moved, has_fired, carrier, kind
    )


def _states(roster: Roster, rows: list[list[int]], cols: int) -> dict[str, PieceState]:
    """The pieces that are known to be on a hex, from their rows of `_known`."""
    states = {}
    for piece, (*values, carrier) in zip(roster.pieces, rows):
        if values[0] >= 0:
            rides_in = roster.names[carrier] if carrier >= 0 else None
            states[piece.name] = _piece_state(cols, rides_in, None if piece.listed else piece.kind, *values)
    return states


def _observation(
    scenario: Scenario,
    side: Side,
    stage: int,
    known: np.ndarray,
    holders: np.ndarray,
    logged: Sequence[Sequence[int]],
    tick: int | None,
) -> Observation:
    own, enemy = scenario.rosters[side], scenario.rosters[other(side)]
    rows = known.tolist()
    own_rows, enemy_rows = rows[: len(own)], rows[len(own) :]
    shots, hits = [], []
    for shooter_column, target_column, loss in logged:
        shooter, target = scenario.pieces[shooter_column], scenario.pieces[target_column]
        if shooter.side == side != target.side:
            hits.append(Hit(shooter.name, target.name, int(loss)))
        elif target.side == side != shooter.side:
            shots.append(Shot(shooter.name, target.name))
    return Observation(
        stage=stage,
        own=_states(own, own_rows, scenario.board.cols),
        seen=_states(enemy, enemy_rows, scenario.board.cols),
        destroyed=tuple(name for name, row in zip(enemy.names, enemy_rows) if row[0] == DESTROYED),
        objectives=tuple(None if holder == UNKNOWN else SIDES[holder] for holder in holders.tolist()),
        shots=tuple(shots),
        tick=tick,
        hits=tuple(hits),
    )
