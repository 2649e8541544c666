"""One game between two players, written down as it is played."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from struct import Struct
from typing import Any, Protocol

import numpy as np

from fogcast.game import ATTRIBUTES, SIDES, Game, Observation, Scenario, Side
from fogcast.game.game import winner_of
from fogcast.game.observe import Observer, Row
from fogcast.simulator.orders import Order, command_for
from fogcast.simulator.turns import act, new_world, next_stage
from fogcast.simulator.world import Unit, World

CHANGE = Struct(f"{3 + len(ATTRIBUTES)}i")


class Player(Protocol):
    """A player may also have `watch(observation)`, which is called whenever what its side knows changes."""

    def order(self, observation: Observation, piece: str) -> Order:
        """Asked once in each of its stages for each piece in play."""


class Log:
    """A world's history, kept as its changes, since a frame seldom changes more than one piece."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.rows: list[Row] = [()] * len(world.units)  # as they are now
        # Packed numbers become arrays at no cost.
        self.frames: list[bytes] = []  # stage, scored, tick, then the objectives' holders
        self.changes: list[bytes] = []  # frame, column, then the new row
        self.shots: list[tuple[int, int, int, int]] = []
        self._pack_frame = Struct(f"{3 + len(world.holders)}i").pack
        self._latest_shot: object = None

    def frame(self, units: Iterable[Unit], scored: bool) -> None:
        world, frame = self.world, len(self.frames)
        for unit in units:
            column = unit.profile.column
            row = self.rows[column] = world.row(unit)
            self.changes.append(CHANGE.pack(frame, column, *row))
        if world.shots and world.shots[-1] is not self._latest_shot:
            self._latest_shot = world.shots[-1]
            self.shots.append((frame, *world.shots[-1]))
        tick = world.tick if world.tables.real_time else 0
        self.frames.append(self._pack_frame(world.stage, scored, tick, *world.holders))

    def game(self, id: str, **about: Any) -> Game:
        frames, changes = _unpacked(self.frames), _unpacked(self.changes)
        latest = np.zeros((len(frames), len(self.rows)), np.intp)  # [frames, pieces] the change in force
        latest[changes[:, 0], changes[:, 1]] = np.arange(len(changes))
        np.maximum.accumulate(latest, out=latest)
        return Game(
            id=id,
            stage=frames[:, 0].astype(np.int16),
            scored=frames[:, 1].astype(bool),
            hexes=changes[:, 2].take(latest),
            attributes=changes[:, 3:].astype(np.int16).take(latest, axis=0),
            holders=frames[:, 3:].astype(np.int8),
            shots=np.array(self.shots, np.int32).reshape(-1, 4),
            tick=frames[:, 2].copy() if self.world.tables.real_time else None,
            **about,
        )


def _unpacked(records: list[bytes]) -> np.ndarray:
    """[records, numbers]"""
    return np.frombuffer(b"".join(records), np.int32).reshape(len(records), -1)


class Match:
    """The witness of a world: it logs each change, and tells the players what they can see of it."""

    def __init__(self, world: World, players: Mapping[Side, Player]) -> None:
        self.world, self.players, self.log = world, players, Log(world)
        self._observers = {side: Observer(world.tables.scenario, side) for side in SIDES}
        self._watchers = {side: player.watch for side, player in players.items() if hasattr(player, "watch")}
        self._by_turns = not world.tables.real_time
        self._told: dict[Side, Observation] = {}  # the observation in force
        self._told_at = dict.fromkeys(SIDES, 0)  # how many frames there were when that was last checked

    def run(self) -> None:
        world = self.world
        world.witness = self
        next_stage(world)
        while world.queue:
            unit = world.acting
            piece = unit.profile.piece
            order = self.players[piece.side].order(self._observation(piece.side), piece.name)
            act(world, command_for(world, unit, order))
        world.witness = None

    def opened(self, units: list[Unit]) -> None:
        # A real-time game is scored once a stage.
        self.log.frame(units, scored=not self._by_turns)
        self._tell_watchers()

    def changed(self, *units: Unit, scored: bool = True) -> None:
        self.log.frame(units, scored and self._by_turns)
        if self._watchers:
            self._tell_watchers()

    def _tell_watchers(self) -> None:
        for side, watch in self._watchers.items():
            before = self._told.get(side)
            if (now := self._observation(side)) is not before:
                watch(now)

    def _observation(self, side: Side) -> Observation:
        if self._told_at[side] != len(self.log.frames):
            self._told_at[side] = len(self.log.frames)
            world, before = self.world, self._told.get(side)
            now = self._observers[side].observe(world.stage, self.log.rows, world.holders, world.shots, world.tick)
            if not (side in self._watchers and before and _same_knowledge(before, now)):
                self._told[side] = now
        return self._told[side]


def _same_knowledge(before: Observation, now: Observation) -> bool:
    """The passing of ticks is no news."""
    return before == (now if now.tick == before.tick else replace(now, tick=before.tick))


def play(scenario: Scenario, red: Player, blue: Player, seed: int | str = 0, **about: Any) -> Game:
    """`about` sets the game's `id` and players' names."""
    match = Match(new_world(scenario, seed), {"red": red, "blue": blue})
    match.run()
    winner = winner_of({"red": match.world.margin(0), "blue": 0})
    return match.log.game(about.pop("id", f"simulated-{seed}"), winner=winner, **about)
