"""Spreading the work of a large real-time game's move over several ticks, since the clock does not wait for a bot.

A few pieces' moves are worked out at each of a stage's first ticks. When it ends, only the pieces that it brought news
of are worked out again.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from .estimate import Estimate
from .knowledge import Knowledge

MOST_AT_ONCE = 12  # a roster of no more pieces is not paced
BATCH = 5  # pieces a tick, though a carrier and its passengers always go together


class Progress(NamedTuple):
    end: Estimate  # of this stage's move for the pieces done so far; the rest are where they began
    batches: tuple[tuple[int, ...], ...]
    done: int = 0  # batches

    @classmethod
    def planned(cls, start: Estimate, now: Knowledge) -> "Progress":
        """The fastest pieces first, since they are the ones that a few ticks' delay would misplace."""
        pieces, companies = now.perspective.enemy.pieces, defaultdict(list)
        for piece in now.followed():
            if pieces[piece].movement or not pieces[piece].starts:
                companies[_leader(piece, start, now)].append(piece)
        batches: list[tuple[int, ...]] = []
        for leader in sorted(companies, key=lambda piece: (-pieces[piece].movement, pieces[piece].name)):
            if batches and len(batches[-1]) + len(companies[leader]) <= BATCH:
                batches[-1] += tuple(companies[leader])
            else:
                batches.append(tuple(companies[leader]))
        return cls(start, tuple(batches))

    def due(self, ticks: int) -> frozenset[int]:
        """The pieces that should be done `ticks` into the stage, and are not."""
        return frozenset().union(*self.batches[self.done : ticks])


def is_paced(now: Knowledge) -> bool:
    enemy = now.perspective.enemy
    return (
        now.perspective.scenario.ticks_per_stage is not None
        and sum(piece.listed for piece in enemy.pieces) > MOST_AT_ONCE
    )


def _leader(piece: int, start: Estimate, now: Knowledge) -> int:
    if piece in start.rides:
        return start.rides[piece].carrier
    return next(iter(now.perspective.enemy.carriers[piece]), piece)


def in_the_news(start: Estimate, ended: Knowledge, now: Knowledge) -> frozenset[int]:
    """The pieces whose move was not an unobserved one, with the carriers and passengers whose moves are tied to it."""
    news = {*ended.sighted, *now.seen, *(shot.shooter for shot in ended.shots)}
    leaders = {_leader(piece, start, now) for piece in news} | (
        ended.dead() & {ride.carrier for ride in start.rides.values()}
    )
    return frozenset(news | leaders | {piece for piece in now.followed() if _leader(piece, start, now) in leaders})


def merged(base: Estimate, fresh: Estimate, pieces: Collection[int]) -> Estimate:
    """`fresh`, but as in `base` for where all but `pieces` are."""
    rows, alone, rest = list(pieces), base.alone.copy(), base.rest.copy()
    alone[rows], rest[rows] = fresh.alone[rows], fresh.rest[rows]
    rides = {piece: ride for piece, ride in base.rides.items() if piece not in pieces}
    rides |= {piece: ride for piece, ride in fresh.rides.items() if piece in pieces}
    return replace(fresh, alone=alone, rest=rest, rides=rides)
