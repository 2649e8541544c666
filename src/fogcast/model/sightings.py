"""The facts that tell what we last saw of each piece, and whether it fired."""

import math
from collections.abc import Callable
from functools import wraps

from ..belief.knowledge import NOWHERE, Knowledge, Sighting
from ..game import Piece
from .facts import FACTS
from .situation import Situation


def of_last_sighting(fact: Callable[[Sighting, Piece, int], float]) -> Callable[[Situation], list[float]]:
    """`fact` also gets the stages since; it is 0 for a piece that has never been seen."""

    @wraps(fact)
    def for_rows(situation: Situation) -> list[float]:
        last, stage = situation.during.last, situation.during.stage
        rows = zip(situation.pieces, situation.specs)
        return [fact(last[piece], spec, stage - last[piece].stage) if piece in last else 0 for piece, spec in rows]

    return for_rows


def _fresh(stages_ago: int) -> float:
    return math.exp(-stages_ago / 3)


@FACTS
@of_last_sighting
def freshness(last: Sighting, piece: Piece, ago: int) -> float:
    return _fresh(ago)


@FACTS
@of_last_sighting
def sighted(last: Sighting, piece: Piece, ago: int) -> float:
    return ago == 0


@FACTS
@of_last_sighting
def points_known(last: Sighting, piece: Piece, ago: int) -> float:
    return ago == 0 and last.state.points is not None


@FACTS
@of_last_sighting
def points_left(last: Sighting, piece: Piece, ago: int) -> float:
    return (ago == 0) * min((last.state.points or 0) / max(piece.movement, 1), 2)


@FACTS
@of_last_sighting
def damage(last: Sighting, piece: Piece, ago: int) -> float:
    return max(1 - (last.state.strength or piece.strength) / piece.strength, 0)


@FACTS
@of_last_sighting
def was_marching(last: Sighting, piece: Piece, ago: int) -> float:
    return _fresh(ago) * bool(last.state.marching)


@FACTS
@of_last_sighting
def was_lying_low(last: Sighting, piece: Piece, ago: int) -> float:
    return _fresh(ago) * bool(last.state.concealed or last.state.suppressed)


@FACTS
@of_last_sighting
def was_aboard(last: Sighting, piece: Piece, ago: int) -> float:
    return _fresh(ago) * bool(last.state.carrier)


@FACTS
@of_last_sighting
def had_fired(last: Sighting, piece: Piece, ago: int) -> float:
    return ago == 0 and bool(last.state.fired)


@FACTS
@of_last_sighting
def had_moved(last: Sighting, piece: Piece, ago: int) -> float:
    return ago == 0 and bool(last.state.moved)


@FACTS
def seen_to_the_end(situation: Situation) -> list[bool]:
    return [piece in situation.during.seen for piece in situation.pieces]


@FACTS
def sighted_before(situation: Situation) -> list[bool]:
    return [piece in situation.before.sighted for piece in situation.pieces]


@FACTS
def heading_known(situation: Situation) -> list[bool]:
    during = situation.during
    return [piece in during.sighted and during.last[piece].came_from != NOWHERE for piece in situation.pieces]


def _fired(situation: Situation, stage: Knowledge) -> list[bool]:
    shooters = {shot.shooter for shot in stage.shots}
    return [piece in shooters for piece in situation.pieces]


@FACTS
def fired_during(situation: Situation) -> list[bool]:
    return _fired(situation, situation.during)


@FACTS
def fired_before(situation: Situation) -> list[bool]:
    return _fired(situation, situation.before)
