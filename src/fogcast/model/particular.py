"""Inputs that only a model of one scenario can use, as they change with the compass or with the order of a file."""

from functools import lru_cache, partial

import numpy as np

from ..belief.arrays import row_products
from ..game import other
from .facts import FACTS
from .ground import FAR, GROUND, Ground
from .guesses import GUESSES
from .hints import HINTS
from .naming import Catalogue
from .shortlist import Shortlist
from .situation import NONE, Situation

RING_EDGES = np.array([0, 0.2, 0.4, 0.6, 0.9, 1.01, 1.2, 1.7, 2.4], np.float32)  # in multiples of movement points
RINGS: Catalogue[Shortlist] = Catalogue()


@GROUND
def towards_main_objective(ground: Ground) -> np.ndarray:
    return np.exp(-ground.distance[0] / 10)


@GROUND
def near_main_objective(ground: Ground) -> np.ndarray:
    return 2 * np.exp(-ground.distance[0] / 3)


@GROUND
def near_lesser_objective(ground: Ground) -> np.ndarray:
    return 2 * np.exp(-ground.distance[1:].min(axis=0, initial=FAR) / 6)


def _of_stepping(name: str, ground: Ground) -> np.ndarray:
    assert ground.steps is not None
    stepping = ground.steps.stepping(ground.piece.travel)
    began, passed = np.log1p(stepping.visits) / 3
    return {"stay": 2 * stepping.stay, "halt": 2 * stepping.halt, "began": began, "passed": passed}[name]


GROUND.update({f"steps_{name}": partial(_of_stepping, name) for name in ("stay", "halt", "began", "passed")})


@GUESSES
def with_mate(situation: Situation) -> np.ndarray:
    """Where its mate is, or is likely to go, so that the two have candidates in common."""
    guess, together = np.zeros_like(situation.sources), situation.with_mate.sum(axis=1)
    counted = [each for name in ("plan", "habit_now") if (each := GUESSES[name](situation)) is not None]
    for row, (mate, mate_row) in enumerate(zip(situation.mates, situation.row_of(situation.mates))):
        if mate in situation.now.known:
            guess[row, situation.now.known[mate]] = together[row] + 0.01
        elif mate_row != NONE:
            guess[row] = together[row] * sum(np.asarray(each)[mate_row] for each in counted) / 2
    return guess


@lru_cache(1)
def _rings(hexes: Shortlist) -> np.ndarray:
    """[rings, rows, candidates] the chance that the piece began at each path cost from the candidate."""
    situation, edges = hexes.situation, RING_EDGES[:, None, None]
    within = np.zeros((len(edges), *hexes.hexes.shape), np.float32)
    for row, (spec, origins, chances) in enumerate(zip(situation.specs, *situation.origins)):
        movement, points = situation.scenario.movement(spec.travel).unhurried, max(spec.movement, 1)
        likely, limit = chances > 2e-3, points * float(RING_EDGES[-1])
        if costs := [movement.costs_from(hex, limit).take(hexes.hexes[row]) for hex in origins[likely].tolist()]:
            within[:, row] = chances[likely] @ (np.array(costs) / points <= edges).astype(np.float32)
    return np.maximum(within[1:] - within[:-1], 0) * (0.03 / edges[1:])


RINGS.update({f"ring_{ring}": partial(lambda ring, hexes: _rings(hexes)[ring], ring) for ring in range(8)})


def _likeliest_origin(hexes: Shortlist) -> np.ndarray:
    """[rows, 1]"""
    return hexes.situation.sources.argmax(axis=1)[:, None]


def _offset(hexes: Shortlist) -> tuple[np.ndarray, np.ndarray]:
    x, y = hexes.board.centres.T.take(_likeliest_origin(hexes), axis=1)
    return hexes.x - x, hexes.y - y


@HINTS
def east(hexes: Shortlist) -> np.ndarray:
    return np.tanh(_offset(hexes)[0] / 4)


@HINTS
def south(hexes: Shortlist) -> np.ndarray:
    return np.tanh(_offset(hexes)[1] / 4)


@HINTS
def near_origin(hexes: Shortlist) -> np.ndarray:
    return np.exp(-np.hypot(*_offset(hexes)) / 4)


@HINTS
def adjacent(hexes: Shortlist) -> np.ndarray:
    return (np.abs(np.hypot(*_offset(hexes)) - 1) < 0.1) * 2 * hexes.situation.sources.max(axis=1, keepdims=True)


@HINTS
def climb(hexes: Shortlist) -> np.ndarray:
    height = hexes.board.height
    return np.tanh((height.take(hexes.hexes) - height.take(_likeliest_origin(hexes))) / 2)


@HINTS
def main_progress(hexes: Shortlist) -> np.ndarray:
    goals = hexes.situation.scenario.objective_hexes
    if not goals:
        return hexes.zeros()
    now, before = (hexes.board.distance(goals[0], each) for each in (hexes.hexes, _likeliest_origin(hexes)))
    return np.tanh(10 * (np.exp(-now / 10) - np.exp(-before / 10)))


@HINTS
def near_hidden_mate(hexes: Shortlist) -> np.ndarray:
    situation, nearness = hexes.situation, hexes.zeros()
    for row, mate in enumerate(situation.mates):
        if mate != NONE and mate not in situation.now.known:
            source = situation.move.sources[mate]
            nearness[row] = np.exp(-hexes.distance([int(source.argmax())], row) / 2.5) * source.max()
    return nearness


@FACTS
def origins_held(situation: Situation) -> np.ndarray:
    return situation.origins[1].sum(axis=1)


@FACTS
def unseen_if_it_stepped(situation: Situation) -> np.ndarray:
    return row_products(situation.stepped, situation.miss)


@FACTS
def main_objective_ahead(situation: Situation) -> int:
    holder, side = (situation.now.observation.objectives or [None])[0], situation.perspective.side
    return (holder == other(side)) - (holder == side)


def identity(name: str, situation: Situation) -> np.ndarray | bool:
    """The facts `stage N` and `piece N`: 1 in that stage, or for that place in `Scenario.pieces`."""
    what, number = name.split()
    if what == "stage":
        return situation.during.stage == int(number)
    return situation.enemy.columns.take(situation.pieces) == int(number)
