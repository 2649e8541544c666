"""One simulated game."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from fogcast.board import Hex
from fogcast.errors import FogcastError
from fogcast.game import DESTROYED, SIDES, UNKNOWN, Game, Observation, Recorder, Scenario, Side, observe_frame, other
from fogcast.game.game import CARRIER, CONCEALED, FIRED, MARCHING, MOVED, POINTS, STRENGTH, SUPPRESSED, winner_of
from fogcast.simulator.fire import WEAPONS, loss

OPPORTUNITY = 0.3  # the chance that a piece fires at an enemy which takes a step in its sight


@dataclass(frozen=True)
class Order:
    to: Hex | None = None  # by a cheapest path, as far as movement points go; a passenger dismounts to obey it
    march: bool = False  # a vehicle pays half from road to road, and cannot fire until its next stage
    board: str | None = None  # a carrier on the hex where the move ends
    conceal: bool = False  # if the piece neither moves nor fires


class Player(Protocol):
    """A player may also have `watch(observation)`, which is called whenever what its side knows changes."""

    def order(self, observation: Observation, piece: str) -> Order:
        """Asked once in each of its stages for each living piece."""


class Match:
    def __init__(self, scenario: Scenario, players: Mapping[Side, Player], seed: int | str) -> None:
        self.scenario, self.board, self.players, self.rng = scenario, scenario.board, players, random.Random(seed)
        for piece in scenario.pieces:
            if piece.start is None:
                raise FogcastError(f"to be simulated, {piece.side}'s {piece.name!r} needs a start")
        if not all(map(len, scenario.rosters.values())):
            raise FogcastError("to be simulated, a scenario needs pieces on both sides")
        self.record = Recorder(scenario)
        self.record.start_fresh()
        self.hexes, self.state = self.record.hexes, self.record.attributes
        self.columns = {side: roster.columns.tolist() for side, roster in scenario.rosters.items()}
        self.sight_class = [scenario.classes.index(piece.seen_as) for piece in scenario.pieces]
        self.on_foot = [piece.travel == "foot" for piece in scenario.pieces]
        self.shots_left: set[int] = set()
        self.told: dict[Side, Observation] = {}

    def observation(self, side: Side) -> Observation:
        return observe_frame(self.scenario, side, self.record.stage, self.hexes, self.state, self.record.holders)

    def _tell(self) -> None:
        for side, player in self.players.items():
            if (watch := getattr(player, "watch", None)) and (now := self.observation(side)) != self.told.get(side):
                self.told[side] = now
                watch(now)

    def _frame(self, scored: bool = True) -> None:
        span = self.scenario.ticks_per_stage
        self.record.frame(scored and span is None, span and (self.record.stage - 1) * span)
        self._tell()

    def run(self) -> Recorder:
        scenario = self.scenario
        for stage in range(1, scenario.stages + 1):
            movers = [side for side in SIDES if scenario.moves(side, stage)]
            for side in movers:
                self.record.renew(side)
                self.state[[column for column in self.columns[side] if self.hexes[column] != DESTROYED], MARCHING] = 0
            self.record.open_stages(stage)
            self._tell()
            self.shots_left = set(range(len(scenario.pieces)))
            acting = [column for side in movers for column in self.columns[side]]
            self.rng.shuffle(acting)
            # Passengers act last, so that they can step out where their carrier stops.
            acting.sort(key=lambda column: self.state[column, CARRIER] >= 0)
            shaken = [column for column in acting if self.state[column, SUPPRESSED] > 0]
            for column in acting:
                if self.hexes[column] != DESTROYED:
                    piece = scenario.pieces[column]
                    self._obey(column, self.players[piece.side].order(self.observation(piece.side), piece.name))
            self.state[[column for column in shaken if self.hexes[column] != DESTROYED], SUPPRESSED] = 0
            self._frame(scored=False)
            if any((self.hexes[columns] == DESTROYED).all() for columns in self.columns.values()):
                break
        return self.record

    def _obey(self, column: int, order: Order) -> None:
        piece, state = self.scenario.pieces[column], self.state[column]
        if order.to is not None and not self.board.contains(order.to):
            raise FogcastError(f"{piece.side}'s {piece.name!r} was ordered to {order.to}, off the map")
        if order.to is not None and not (self.on_foot[column] and state[SUPPRESSED]):
            if state[CARRIER] >= 0:
                state[CARRIER] = UNKNOWN
                self._frame()
            self._move(column, self.board.flat(order.to), order.march and piece.travel == "vehicle")
        if self.hexes[column] == DESTROYED or state[CARRIER] >= 0:
            return
        roster = self.scenario.rosters[piece.side]
        if (
            order.board in piece.carriers
            and self.hexes[roster.columns[roster.index[order.board]]] == self.hexes[column]
        ):
            state[[CARRIER, CONCEALED]] = roster.index[order.board], 0
            self._frame()
            return
        self._occupy(column)
        targets = [enemy for enemy in self.columns[other(piece.side)] if self._can_fire(column, enemy)]
        if targets:
            self._fire(
                column, min(targets, key=lambda enemy: (self.state[enemy, STRENGTH], self._distance(column, enemy)))
            )
        elif order.conceal and not (state[MOVED] or state[FIRED] or state[CONCEALED]):
            state[CONCEALED] = 1
            self._frame()

    def _move(self, column: int, goal: int, march: bool) -> None:
        piece, state, board = self.scenario.pieces[column], self.state[column], self.board
        movement, points = self.scenario.movement(piece.travel).unhurried, piece.movement
        remaining, enemies = movement.costs_to(goal), self.columns[other(piece.side)]
        party = [column, *self.record.passengers(column)]
        while (here := int(self.hexes[column])) not in (goal, DESTROYED):
            blocked, best = self.hexes[enemies].tolist(), float(remaining[here])
            # Only hexes nearer the goal; among the cheapest ways there, any.
            steps = [
                (round(cost + left, 3), self.rng.random(), hex, cost)
                for hex, cost in zip(board.neighbours[here].tolist(), movement.steps[here].tolist())
                if hex >= 0 and (left := float(remaining[hex])) < best and hex not in blocked
            ]
            if not steps:
                return
            _, _, hex, cost = min(steps)
            points -= cost / 2 if march and board.road[here] and board.road[hex] else cost
            if points < 0:
                return
            self.hexes[party] = hex
            state[POINTS], state[MOVED], state[CONCEALED], state[MARCHING] = points, 1, 0, march
            self._frame()
            self._occupy(column)
            for enemy in enemies:
                if self._can_fire(enemy, column) and self.rng.random() < OPPORTUNITY:
                    self._fire(enemy, column)
            if self.on_foot[column] and state[SUPPRESSED]:
                return

    def _distance(self, first: int, second: int) -> int:
        return int(self.board.distance(self.hexes[first], self.hexes[second]))

    def _can_fire(self, shooter: int, target: int) -> bool:
        """Once a stage, at an enemy that the shooter itself sees, within range."""
        origin, aim = int(self.hexes[shooter]), int(self.hexes[target])
        if shooter not in self.shots_left or DESTROYED in (origin, aim):
            return False
        watched = self.scenario.watched_by(self.scenario.pieces[shooter], origin, "game")
        if watched[self.sight_class[target], aim] <= self.state[target, CONCEALED]:
            return False
        state = self.state[shooter]
        if state[CARRIER] >= 0 or state[MARCHING] or state[SUPPRESSED] or self.state[target, CARRIER] >= 0:
            return False
        return self._distance(shooter, target) <= WEAPONS[self.on_foot[shooter], self.on_foot[target]].range

    def _fire(self, shooter: int, target: int) -> None:
        weapon, strength = WEAPONS[self.on_foot[shooter], self.on_foot[target]], int(self.state[target, STRENGTH])
        lost = min(
            loss(weapon, self._distance(shooter, target), bool(self.board.cover[self.hexes[target]]), self.rng),
            strength,
        )
        self.shots_left.discard(shooter)
        self.state[shooter, [FIRED, CONCEALED]] = 1, 0
        self.record.shot(shooter, target, lost)
        if lost:
            self.state[target, SUPPRESSED] = 1
            self.record.wound(target, strength - lost, lost)
        self._frame(scored=False)

    def _occupy(self, column: int) -> None:
        """A piece on the ground takes the objective that it stands on, unless an enemy is next to it."""
        piece, hex = self.scenario.pieces[column], self.hexes[column]
        if hex in self.scenario.objective_hexes and piece.travel != "air":
            index, side = self.scenario.objective_hexes.index(hex), SIDES.index(piece.side)
            near = (
                self.hexes[enemy] != DESTROYED and self._distance(column, enemy) <= 1
                for enemy in self.columns[other(piece.side)]
            )
            if self.record.holders[index] != side and not any(near):
                self.record.holders[index] = side
                self._frame()


def play(scenario: Scenario, red: Player, blue: Player, seed: int | str = 0, **about: Any) -> Game:
    """`about` sets the game's `id` and players' names."""
    record = Match(scenario, {"red": red, "blue": blue}, seed).run()
    return record.game(about.pop("id", f"simulated-{seed}"), winner=winner_of(record.score()), **about)
