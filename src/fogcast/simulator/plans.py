"""What a scripted player means to do with each piece. A style's habits hold from game to game, but for whims."""

import random
from dataclasses import dataclass

from fogcast.game import Piece, Side
from fogcast.simulator import styles
from fogcast.simulator.crowd import Crowd, Gait
from fogcast.simulator.dice import SPAN, mixed, seed_from
from fogcast.simulator.styles import Temper

# What a habit is about. Later numbers are for the piece's moves, one after another.
GOAL, DIRECT, POST, DETOUR, WAYPOINT, MARCH, UNLOAD, FIRST_MOVE = range(8)


@dataclass(slots=True)
class Plan:
    """One piece's intentions."""

    piece: Piece
    gait: Gait
    habits: int  # the seed of its habitual choices
    whims: int  # the seed of this game's departures from them
    whim: float  # the chance of such a departure
    goal: int = 0  # an objective's hex
    post: int = 0  # where it is going, or waiting
    waypoint: int | None = None
    marches: bool = False
    moves: int = 0  # made so far
    stayed: int = 0  # stages since it last moved
    unloaded: bool = False  # it has had its ride

    def habit(self, about: int) -> float:
        """From 0 up to 1: the same in each of this player's games, but for a whim."""
        fresh = mixed(self.whims, about) / SPAN
        return fresh / self.whim if fresh < self.whim else mixed(self.habits, about) / SPAN

    def next_habit(self) -> float:
        """For its next move."""
        return self.habit(FIRST_MOVE + self.moves)


def make_plans(
    crowd: Crowd, side: Side, kind: str, temper: Temper, character: random.Random, today: random.Random
) -> dict[str, Plan]:
    """By the piece's name. `character` is the same in all of a player's games, and `today` is not."""
    plans: dict[str, Plan] = {}
    school = character.randrange(styles.WELL_KNOWN_PLANS)
    previous = None
    for place, piece in enumerate(crowd.scenario.rosters[side].pieces):
        habits, whims = character.getrandbits(64), today.getrandbits(64)
        if character.random() < crowd.taste["conformity"]:
            habits = seed_from((crowd.seed, side, school, place))
        is_twin = previous is not None and previous.piece.kind == piece.kind
        follows = character.random() < temper.together * (1 if is_twin else styles.TOGETHER_WITH_OTHER_KINDS)
        if previous and follows and previous.piece.travel == piece.travel:
            habits, whims = previous.habits, previous.whims
        previous = plans[piece.name] = Plan(piece, Gait(piece.travel, piece.movement), habits, whims, temper.whim)
        _choose_opening(previous, crowd, side, kind, temper)
    return plans


def _choose_opening(plan: Plan, crowd: Crowd, side: Side, kind: str, temper: Temper) -> None:
    travel = plan.piece.travel
    plan.goal = crowd.objectives.pick(plan.habit(GOAL))
    plan.marches = travel == "vehicle" and plan.habit(MARCH) < temper.march * crowd.taste["march"]
    if temper.advance < 1:
        camps = crowd.waypoints(side, travel, plan.goal, round(temper.advance, 1), styles.USUAL_DETOUR)
        plan.post = plan.goal = camps.pick(plan.habit(POST))
        return
    is_direct = plan.habit(DIRECT) < temper.direct
    plan.post = plan.goal if is_direct else crowd.posts(side, plan.gait, plan.goal).pick(plan.habit(POST))
    if travel != "foot" and plan.habit(DETOUR) < temper.detour:
        detour = styles.WIDEST_DETOUR.get(kind, styles.USUAL_DETOUR)
        plan.waypoint = crowd.waypoints(side, travel, plan.goal, styles.WAYPOINT_AT, detour).pick(plan.habit(WAYPOINT))
