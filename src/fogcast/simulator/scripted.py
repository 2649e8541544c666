"""Scripted players. A style is a set of habits kept from game to game; a seed varies one game."""

import random
from bisect import bisect_left

from fogcast.errors import unknown
from fogcast.game import Observation, Scenario, Side
from fogcast.simulator import styles
from fogcast.simulator.crowd import Gait, crowd_of
from fogcast.simulator.dice import seed_from
from fogcast.simulator.orders import Order
from fogcast.simulator.plans import DIRECT, POST, UNLOAD, Plan, make_plans
from fogcast.simulator.styles import KINDS, STYLES, Temper
from fogcast.simulator.tables import tables_of

STAY, HIDE = Order(), Order(conceal=True)


class Scripted:
    """`kind` is a key of `styles.KINDS`; if left out, the scenario's population settles it for each style."""

    def __init__(
        self, scenario: Scenario, side: Side, style: int = 0, seed: int | str = 0, kind: str | None = None
    ) -> None:
        self.scenario, self.side, self.board = scenario, side, scenario.board
        self.crowd, self.distances = crowd_of(scenario), tables_of(scenario).distances
        self.kind = kind or self.crowd.kinds[style % STYLES]
        if self.kind not in KINDS:
            raise unknown("kind of player", kind, KINDS)
        self.rng = random.Random(seed_from((side, seed)))
        character = random.Random(seed_from((self.crowd.seed, side, style)))
        self.temper = Temper(**{name: character.uniform(*bounds) for name, bounds in KINDS[self.kind].items()})
        self.plans = make_plans(self.crowd, side, self.kind, self.temper, character, self.rng)
        self._own_stages = self.crowd.own_stages(side)
        self._holders: tuple[Side | None, ...] = ()  # of the objectives, when last looked at
        self._lacking: list[int] = []

    def order(self, observation: Observation, piece: str) -> Order:
        plan, state = self.plans[piece], observation.own[piece]
        here, chance, temper = self.board.flat(state.hex), self.rng.random, self.temper
        if not plan.piece.movement:
            return self._stay(plan)
        if state.carrier:
            return self._ride(observation, plan, here, self.plans[state.carrier])
        if not plan.unloaded and not plan.moves:
            for carrier in plan.piece.carriers:
                if carrier in observation.own and observation.own[carrier].hex == state.hex:
                    return Order(board=carrier)
        if (objective := self._objective_to_take(observation, plan, here)) is not None:
            plan.goal, plan.post, plan.waypoint = objective, objective, None
        elif chance() < temper.odd:
            return self._go(plan, here, self.rng.choice(self.crowd.anywhere(plan.gait, here)))
        elif (observation.seen or observation.shots) and (reaction := self._react(observation, plan, here)):
            return reaction
        elif here == plan.post or (plan.stayed > 1 and self.distances[here][plan.post] == 1):
            return self._at_post(observation, plan, here)
        elif chance() < temper.dawdle:
            return self._stay(plan)
        return self._advance(observation, plan, here)

    def _stay(self, plan: Plan) -> Order:
        plan.stayed += 1
        return HIDE if self.rng.random() < self.temper.hide else STAY

    def _go(self, plan: Plan, here: int, hex: int, march: bool = False) -> Order:
        if hex == here:
            return self._stay(plan)
        plan.moves, plan.stayed = plan.moves + 1, 0
        return Order(self.board.unflat(hex), march)

    def _ride(self, observation: Observation, plan: Plan, here: int, carrier: Plan) -> Order:
        """Get out near the objective, or where the carrier stops or is fired at, and make for a post close by."""
        least, most = styles.UNLOAD_WITHIN
        near = self.distances[here][carrier.goal] <= least + (most - least) * plan.habit(UNLOAD)
        if observation.own[carrier.piece.name].suppressed:
            chance = styles.UNLOAD_UNDER_FIRE
        elif near or (here == carrier.post and not carrier.stayed):
            chance = styles.UNLOAD_ON_ARRIVAL if carrier.moves > styles.OPENING_MOVES else styles.UNLOAD_EARLY
        else:
            chance = styles.UNLOAD_WHILE_WAITING if carrier.stayed and carrier.moves else 0
        if self.rng.random() >= chance:
            return STAY
        plan.unloaded, plan.goal, plan.waypoint = True, carrier.goal, None
        if plan.habit(DIRECT) < max(self.temper.direct, styles.FOOT_DIRECT) and near:
            plan.post = plan.goal
        else:
            plan.post = self.crowd.nearby(self.side, plan.gait, here, plan.goal, 1.5).pick(plan.habit(POST))
        if plan.post == here and self.scenario.stacking:
            plan.post = plan.goal
        return Order(self.board.unflat(plan.post))

    def _objective_to_take(self, observation: Observation, plan: Plan, here: int) -> int | None:
        """The nearest one that we lack, if it is at hand or time is running out."""
        if observation.objectives is not self._holders:
            self._holders = tuple(observation.objectives or ())
            self._lacking = self.crowd.lacking(self.side, self._holders)
        if not (lacking := self._lacking) or plan.piece.travel == "air":
            return None
        distances = self.distances[here]
        goal = plan.post if plan.post in lacking else min(lacking, key=distances.__getitem__)
        moves_needed = styles.POINTS_A_HEX * distances[goal] / plan.gait.points
        moves_left = len(self._own_stages) - bisect_left(self._own_stages, observation.stage)
        rushes = self.temper.rush >= 0 and (plan.piece.travel != "foot" or moves_needed <= 1)
        if rushes and moves_needed - 1 <= moves_left <= moves_needed + self.temper.rush + 1:
            return goal
        eagerness = self.temper.grab * (styles.FOOT_RESTLESS if plan.piece.travel == "foot" and plan.stayed else 1)
        return goal if moves_needed <= 1 and self.rng.random() < eagerness else None

    def _react(self, observation: Observation, plan: Plan, here: int) -> Order | None:
        """Close in on the nearest enemy, halt, or fall back."""
        shot_at = any(shot.target == plan.piece.name for shot in observation.shots)
        distances = self.distances[here]
        enemies = [self.board.flat(state.hex) for state in observation.seen.values()]
        enemy = min(enemies, key=distances.__getitem__, default=here)
        concern = 1 if shot_at or distances[enemy] <= 2 * plan.gait.points else styles.DISTANT_CONCERN
        if plan.piece.travel == "foot":
            concern *= styles.FOOT_RESTLESS
        if self.rng.random() >= concern * self.temper.react:
            return None
        bold = self.rng.random() < self.temper.bold
        if not bold and self.rng.random() < styles.HALT:
            return self._stay(plan)
        menu = self.crowd.nearby(self.side, plan.gait, here, plan.goal, 1)
        choices = [menu.pick(self.rng.random()) for _ in range(3)]
        plan.post = (min if bold else max)(choices, key=self.distances[enemy].__getitem__)
        plan.waypoint = None
        return self._go(plan, here, plan.post)

    def _at_post(self, observation: Observation, plan: Plan, here: int) -> Order:
        crowd, temper, chance = self.crowd, self.temper, self.rng.random
        on_foot, plan.waypoint = plan.piece.travel == "foot", None
        restless = temper.restless * styles.SETTLING ** min(plan.stayed, 6) * (styles.FOOT_RESTLESS if on_foot else 1)
        # A person's vehicle takes an objective and gets off it again, and seldom shares a post for long.
        if not on_foot and temper.restless > 0.1 and (here in crowd.goals or self._is_crowded(observation, plan)):
            restless = max(restless, 1 - styles.SHARES_POST)
        if chance() >= restless:
            if on_foot or chance() >= temper.peek:
                return self._stay(plan)
            lookout = crowd.lookouts(self.side, plan.gait, here).pick(chance())
            plan.stayed += 1
            return Order(self.board.unflat(here), via=self.board.unflat(lookout))
        luck = plan.next_habit()
        if on_foot or temper.advance < 1 or chance() >= temper.roam:
            plan.post = crowd.nearby(self.side, plan.gait, here, plan.goal, 1).pick(luck)
            return self._go(plan, here, plan.post)
        if chance() < styles.CHANGE_OBJECTIVE:
            plan.goal = crowd.objectives.pick(chance())
        plan.post = crowd.posts(self.side, plan.gait, plan.goal).pick(luck)
        return self._advance(observation, plan, here)

    def _is_crowded(self, observation: Observation, plan: Plan) -> bool:
        """Whether another vehicle is on its hex."""
        mine = observation.own[plan.piece.name]
        company = [name for name, state in observation.own.items() if state.hex == mine.hex]
        return sum(self.plans[name].piece.travel == "vehicle" for name in company) > 1

    def _advance(self, observation: Observation, plan: Plan, here: int) -> Order:
        """One move towards the post, at full speed."""
        crowd, gait = self.crowd, plan.gait
        if plan.waypoint is not None and self.distances[here][plan.waypoint] < 0.7 * gait.points:
            plan.waypoint = None
        target = plan.post if plan.waypoint is None else plan.waypoint
        luck = plan.next_habit()
        if plan.moves < styles.OPENING_MOVES:
            luck **= crowd.taste["book"]
            # From far off, all the posts of an objective lie the same way.
            if plan.waypoint is None and self.distances[here][target] > 1.5 * gait.points:
                target = plan.goal
        if plan.marches and not observation.seen:
            marching = Gait(gait.travel, gait.points, True)
            walked = crowd.costs_to(gait, target)[here]
            if walked > gait.points and crowd.costs_to(marching, target)[here] < walked:
                gait = marching
        # In real time there are no stops: a piece keeps going from one stage into the next.
        if self.scenario.ticks_per_stage is None:
            target = crowd.stops(self.side, gait, here, target).pick(luck)
        return self._go(plan, here, target, gait.marching)
