"""What the game so far says of each candidate hex [rows, candidates]."""

import numpy as np

from ..belief.arrays import normalised
from ..belief.evidence import firing_positions
from ..belief.knowledge import NOWHERE, Knowledge
from ..game import other
from .ground import chief_objectives
from .naming import Catalogue
from .shortlist import Shortlist

HINTS: Catalogue[Shortlist] = Catalogue()


def _falling(distance: np.ndarray | None, over: float) -> np.ndarray | None:
    return None if distance is None else np.exp(distance * np.float32(-1 / over))


# Our pieces and their sight


@HINTS
def beside_us(hexes: Shortlist) -> np.ndarray | None:
    return _falling(hexes.to_us, 2)


@HINTS
def near_us(hexes: Shortlist) -> np.ndarray | None:
    return _falling(hexes.to_us, 10)


@HINTS
def threat(hexes: Shortlist) -> np.ndarray:
    return np.log1p(hexes.threats.take(hexes.sight_cells), dtype=np.float32)


@HINTS
def peek(hexes: Shortlist) -> np.ndarray:
    """A step from where it could fire at us."""
    in_view = np.zeros(hexes.board.size + 1, np.uint8)  # the last is for OFF_BOARD
    in_view[:-1] = hexes.threats.max(axis=0) > 0
    return in_view.take(hexes.around).sum(axis=0, dtype=np.uint8) / np.float32(3)


@HINTS
def watched(hexes: Shortlist) -> np.ndarray:
    """During its move."""
    return hexes.situation.during.watched.take(hexes.sight_cells) / np.float32(2)


@HINTS
def watched_around(hexes: Shortlist) -> np.ndarray:
    levels = hexes.situation.during.watched.take(hexes.class_offset + hexes.around) * (hexes.around >= 0)
    return levels.sum(axis=0, dtype=np.uint8) / np.float32(12)


@HINTS
def cleared_before(hexes: Shortlist) -> np.ndarray:
    return hexes.situation.before.cleared.take(hexes.sight_cells) / np.float32(2)


# Where it came from, and what it is making for


@HINTS
def near_middle_origin(hexes: Shortlist) -> np.ndarray | None:
    return _falling(hexes.from_origin[2], 4)


@HINTS
def rested(hexes: Shortlist) -> np.ndarray:
    return np.log1p(hexes.situation.rest.take(hexes.cells))


@HINTS
def best_progress(hexes: Shortlist) -> np.ndarray | None:
    return None if hexes.gained is None else hexes.gained.max(axis=0)


@HINTS
def mean_progress(hexes: Shortlist) -> np.ndarray | None:
    if hexes.gained is None:
        return None
    shares = normalised(chief_objectives(hexes.situation.scenario)[1])
    return (shares @ hexes.gained.reshape(len(shares), -1)).reshape(hexes.hexes.shape)


@HINTS
def behind_the_fastest(hexes: Shortlist) -> np.ndarray:
    """1 as far from its start as it could have got by now, and falling with each move short of that."""
    from_start = hexes.ground[-1]
    return 2 * np.exp(2 * np.minimum(from_start - hexes.situation.move.number, 0))


def _near_objectives(hexes: Shortlist, chosen: list[bool], over: float) -> np.ndarray | None:
    goals = [hex for hex, is_chosen in zip(hexes.situation.scenario.objective_hexes, chosen) if is_chosen]
    return _falling(hexes.distance(goals), over) if goals else None


@HINTS
def near_taken(hexes: Shortlist) -> np.ndarray | None:
    """An objective that has just become the enemy's."""
    situation = hexes.situation
    holders, earlier = situation.now.observation.objectives or (), situation.before.observation.objectives or ()
    enemy = other(situation.perspective.side)
    return _near_objectives(hexes, [new == enemy != old for new, old in zip(holders, earlier)], 2)


@HINTS
def near_untaken(hexes: Shortlist) -> np.ndarray | None:
    """One that it would have taken, had it stood there."""
    situation = hexes.situation
    enemy = other(situation.perspective.side)
    return _near_objectives(hexes, [holder != enemy for holder in situation.now.observation.objectives or ()], 1.5)


# Its comrades


@HINTS
def friends(hexes: Shortlist) -> np.ndarray:
    """Other pieces that began there."""
    situation = hexes.situation
    everyone = situation.move.sources.take(situation.followed, axis=0).sum(axis=0)
    return np.sqrt(np.maximum(everyone.take(hexes.hexes) - situation.sources.take(hexes.cells), 0))


@HINTS
def on_known(hexes: Shortlist) -> np.ndarray | None:
    return None if hexes.to_known is None else hexes.to_known == 0


@HINTS
def near_known(hexes: Shortlist) -> np.ndarray | None:
    return _falling(hexes.to_known, 4)


@HINTS
def near_known_twin(hexes: Shortlist) -> np.ndarray:
    situation, nearness = hexes.situation, hexes.zeros()
    for row, spec in enumerate(situation.specs):
        twins = [hex for each, hex in situation.known.items() if situation.enemy.pieces[each].kind == spec.kind]
        if twins:
            nearness[row] = _falling(hexes.distance(twins, row), 2)
    return nearness


@HINTS
def near_known_mate(hexes: Shortlist) -> np.ndarray:
    known, nearness = hexes.situation.known, hexes.zeros()
    for row, mate in enumerate(hexes.situation.mates):
        if mate in known:
            nearness[row] = _falling(hexes.distance([known[mate]], row), 2.5)
    return nearness


# What we saw of it


@HINTS
def ahead(hexes: Shortlist) -> np.ndarray:
    """On the heading that it was lately seen with."""
    during, centres, cosine = hexes.situation.during, hexes.board.centres, hexes.zeros()
    for row, piece in enumerate(hexes.situation.pieces):
        sighting = during.last.get(piece)
        if sighting and sighting.came_from != NOWHERE and sighting.stage >= during.stage - 2:
            east, south, span = (each[row] for each in hexes.from_origin)
            heading = centres[sighting.hex] - centres[sighting.came_from]
            cosine[row] = (east * heading[0] + south * heading[1]) / (np.maximum(span, 1) * np.hypot(*heading))
    return cosine


@HINTS
def near_entry(hexes: Shortlist) -> np.ndarray:
    """Where it came into sight: a piece that shows itself often goes back the way it came."""
    during, nearness = hexes.situation.during, hexes.zeros()
    for row, piece in enumerate(hexes.situation.pieces):
        if piece in during.sighted:
            nearness[row] = _falling(hexes.distance([during.last[piece].entered], row), 1.5)
    return nearness


@HINTS
def points_to_spare(hexes: Shortlist) -> np.ndarray:
    situation, spare = hexes.situation, hexes.zeros()
    for row, (piece, spec) in enumerate(zip(situation.pieces, situation.specs)):
        sighting = situation.during.last.get(piece)
        if sighting and piece in situation.during.sighted and sighting.state.points is not None:
            costs = situation.scenario.movement(spec.travel).unhurried.costs_from(sighting.hex, spec.movement + 3)
            spare[row] = sighting.state.points + 0.5 - costs.take(hexes.hexes[row])
    return np.minimum(np.maximum(spare, -2), 2) / 2


def _could_have_fired(hexes: Shortlist, stage: Knowledge) -> np.ndarray | None:
    """1 or -1, for a piece that fired in `stage`."""
    if not stage.shots:
        return None
    could, latest = hexes.zeros(), {shot.shooter: shot for shot in stage.shots if shot.hex != NOWHERE}
    for row, piece in enumerate(hexes.situation.pieces):
        if piece in latest:
            could[row] = np.where(firing_positions(stage.perspective, latest[piece])[hexes.hexes[row]], 1, -1)
    return could


@HINTS
def fired_from_during(hexes: Shortlist) -> np.ndarray | None:
    return _could_have_fired(hexes, hexes.situation.during)


@HINTS
def fired_from_after(hexes: Shortlist) -> np.ndarray | None:
    return _could_have_fired(hexes, hexes.situation.now)
