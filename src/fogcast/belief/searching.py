"""While we move and the enemy cannot, most steps search only hexes where nobody could be, and so teach nothing."""

from typing import NamedTuple

import numpy as np

from ..board import ALWAYS
from .estimate import Estimate
from .evidence import conditioned
from .knowledge import Knowledge


class Search(NamedTuple):
    """What came of one `conditioned`."""

    prior: Estimate
    now: Knowledge
    miss: np.ndarray  # [pieces, hexes]
    found: Estimate

    @classmethod
    def of(cls, prior: Estimate, now: Knowledge, miss: np.ndarray, earlier: "Search | None") -> "Search":
        """`earlier` will do, if it puts the pieces in the same places."""
        if earlier and earlier.prior is prior and _same_but_for_searching(earlier.now, now):
            if now.cleared.tobytes() == earlier.now.cleared.tobytes():
                return earlier
            mass_searched = np.vdot(earlier.found.places, earlier.miss - miss)
            if not mass_searched and (now.cleared >= earlier.now.cleared).all():
                return earlier
        return cls(prior, now, miss, conditioned(prior, now, miss))


def _same_but_for_searching(earlier: Knowledge, now: Knowledge) -> bool:
    if now.enemy_moves or now.contacts or earlier.contacts or now.unseen_shots or earlier.unseen_shots:
        return False
    return (
        now.perspective is earlier.perspective
        and now.stage == earlier.stage
        and now.sighted == earlier.sighted
        and now.strength == earlier.strength
        and now.observation.destroyed == earlier.observation.destroyed
        and all(_stands_as_before(earlier, now, piece) for piece in now.sighted)
    )


def _stands_as_before(earlier: Knowledge, now: Knowledge, piece: int) -> bool:
    """A piece that is missing from the watched hex where we saw it is looked for nearby."""
    if now.last[piece].state.carrier != earlier.last[piece].state.carrier:
        return False
    if now.perspective.enemy.names[piece] in now.observation.destroyed:
        return True
    where = now.perspective.enemy.sight_class[piece], now.sighted[piece]
    was_there = piece in earlier.seen or earlier.watched[where] < ALWAYS
    return was_there and (piece in now.seen or now.watched[where] < ALWAYS)
