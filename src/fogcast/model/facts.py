"""What is known of each piece and of the game, apart from places: a number for each row, or one for all."""

import math
from collections.abc import Callable
from functools import wraps

import numpy as np

from ..belief.arrays import row_products
from ..game import Piece, other
from .naming import Catalogue
from .situation import Book, Situation

FACTS: Catalogue[Situation] = Catalogue()


def of_each_piece(fact: Callable[[Piece], float]) -> Callable[[Situation], list[float]]:
    return wraps(fact)(lambda situation: [fact(spec) for spec in situation.specs])


# The piece


@FACTS
@of_each_piece
def on_foot(piece: Piece) -> float:
    return piece.travel == "foot"


@FACTS
@of_each_piece
def flies(piece: Piece) -> float:
    return piece.travel == "air"


@FACTS
@of_each_piece
def speed(piece: Piece) -> float:
    return math.log1p(piece.movement) - 1.5


@FACTS
def has_mate(situation: Situation) -> list[bool]:
    return [mate >= 0 for mate in situation.mates]


@FACTS
def aboard(situation: Situation) -> list[float]:
    return [situation.walked.set_out_together.get(piece, 0) for piece in situation.pieces]


@FACTS
def began_with_mate(situation: Situation) -> np.ndarray:
    return situation.with_mate.sum(axis=1)


@FACTS
def on_the_way(situation: Situation) -> np.ndarray:
    return situation.on_the_way


@FACTS
def surest_origin(situation: Situation) -> np.ndarray:
    return situation.sources.max(axis=1)


@FACTS
def mean_rest(situation: Situation) -> np.ndarray:
    return np.log1p(row_products(situation.sources, situation.rest))


@FACTS
def unseen_if_it_stayed(situation: Situation) -> np.ndarray:
    return row_products(situation.sources, situation.miss)


@FACTS
def unseen_if_it_walked(situation: Situation) -> np.ndarray:
    return row_products(situation.walked.places, situation.miss)


# The game


@FACTS
def observed_during(situation: Situation) -> bool:
    return situation.during.observed


@FACTS
def observed_after(situation: Situation) -> bool:
    return situation.now.observed


@FACTS
def game_gone(situation: Situation) -> float:
    return situation.during.stage / situation.scenario.stages


@FACTS
def first_move(situation: Situation) -> bool:
    return situation.move.number == 1


@FACTS
def opening(situation: Situation) -> float:
    return 2 * math.exp(-(situation.move.number - 1) / 3)


@FACTS
def ending(situation: Situation) -> float:
    return math.exp(-(situation.scenario.stages - situation.during.stage) / 3)


@FACTS
def both_move(situation: Situation) -> bool:
    return situation.scenario.moves(situation.perspective.side, situation.during.stage)


@FACTS
def real_time(situation: Situation) -> bool:
    return situation.scenario.ticks_per_stage is not None


@FACTS
def objectives_ahead(situation: Situation) -> float:
    """The enemy's share of them, less ours."""
    holders, side = list(situation.now.observation.objectives or [None]), situation.perspective.side
    return (holders.count(other(side)) - holders.count(side)) / len(holders)


@FACTS
def enemy_losses(situation: Situation) -> float:
    return min(len(situation.now.observation.destroyed) / situation.listed, 1)


@FACTS
def own_losses(situation: Situation) -> float:
    left, listed = len(situation.now.observation.own), sum(piece.listed for piece in situation.perspective.own.pieces)
    return max(1 - left / max(listed, 1), 0) if left else 0


@FACTS
def enemies_found(situation: Situation) -> float:
    return min(len(situation.known) / situation.listed, 1)


# The counted games, and the opponent's own


@FACTS
def counted_games(situation: Situation) -> float:
    """No more than the network met in training."""
    return math.log1p(min(situation.opponent.everyone.usual.counts.games, 500)) / 3


@FACTS
def any_counted(situation: Situation) -> bool:
    return situation.opponent.everyone.usual.counts.games > 0


def _plan_fit(situation: Situation, book: Book | None) -> np.ndarray | None:
    found = situation.plan(book)
    return None if found is None else np.tanh(found[1] / 2)


@FACTS
def plan_fit(situation: Situation) -> np.ndarray | None:
    return _plan_fit(situation, situation.opponent.everyone)


@FACTS
def remembered_plan_fit(situation: Situation) -> np.ndarray | None:
    return _plan_fit(situation, situation.opponent.memory)


@FACTS
def remembered_games(situation: Situation) -> float:
    memory = situation.opponent.memory
    return memory.usual.counts.games / 2 if memory else 0


@FACTS
def won_last(situation: Situation) -> float:
    return situation.opponent.won_last


@FACTS
def opens_alike(situation: Situation) -> float:
    return situation.opponent.opens_alike
