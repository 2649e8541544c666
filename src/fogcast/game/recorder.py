"""Writing a game down, frame by frame."""

from typing import Any

import numpy as np

from .game import ATTRIBUTES, CARRIER, DESTROYED, FIRED, MOVED, POINTS, STRENGTH, UNKNOWN, WAITING, Game
from .pieces import SIDES, Side
from .scenario import Scenario


class Recorder:
    """Builds a `Game`: change `hexes`, `attributes` and `holders` in place, then take a `frame`."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.stage = 0
        self.hexes = np.full(len(scenario.pieces), WAITING, np.int32)
        for column, piece in enumerate(scenario.pieces):
            if piece.listed and piece.arrives == 1 and len(piece.starts) == 1:
                self.hexes[column] = scenario.board.flat(piece.starts[0])
        self.attributes = np.full((len(scenario.pieces), len(ATTRIBUTES)), UNKNOWN, np.int16)
        self.holders = np.full(len(scenario.objectives), UNKNOWN, np.int8)
        self.shots: list[tuple[int, int, int, int]] = []
        self.frames: list[tuple[Any, ...]] = []

    def start_fresh(self) -> None:
        """For sources that record every attribute: full strength and movement, and every flag down."""
        self.attributes[:, :CARRIER] = 0
        self.attributes[:, STRENGTH] = [piece.strength for piece in self.scenario.pieces]
        self.attributes[:, POINTS] = [piece.movement for piece in self.scenario.pieces]

    def renew(self, side: Side) -> None:
        """As a side's stage begins, its pieces have their movement points back, and have neither moved nor fired."""
        roster = self.scenario.rosters[side]
        for piece, column in zip(roster.pieces, roster.columns):
            if self.hexes[column] >= 0:
                self.attributes[column, [POINTS, MOVED, FIRED]] = piece.movement, 0, 0

    def open_stages(self, stage: int) -> None:
        """Give each stage up to `stage` an opening frame, so that no frame's presence tells that somebody acted."""
        span = self.scenario.ticks_per_stage
        while self.stage < stage:
            self.stage += 1
            self.frame(scored=span is not None, tick=span and (self.stage - 1) * span)

    def frame(self, scored: bool = True, tick: int | None = None) -> None:
        self.frames.append((self.stage, scored, tick, self.hexes.copy(), self.attributes.copy(), self.holders.copy()))

    def passengers(self, column: int) -> list[int]:
        roster = self.scenario.rosters[self.scenario.pieces[column].side]
        aboard = self.attributes[roster.columns, CARRIER] == roster.index[self.scenario.pieces[column].name]
        return roster.columns[aboard].tolist()

    def shot(self, shooter: int, target: int, loss: int) -> None:
        """Log a shot; the next frame shows its result."""
        self.shots.append((len(self.frames), shooter, target, loss))

    def wound(self, column: int, left: int, loss: int) -> None:
        """Leave a piece with strength `left`. Its passengers share the `loss`, but live as long as it does."""
        if left <= 0:
            self.destroy(column)
            return
        self.attributes[column, STRENGTH] = left
        for rider in self.passengers(column):
            self.attributes[rider, STRENGTH] = max(self.attributes[rider, STRENGTH] - loss, 1)

    def destroy(self, column: int) -> None:
        """Remove a piece, and its passengers with it."""
        for piece in (*self.passengers(column), column):
            self.hexes[piece] = DESTROYED
            self.attributes[piece] = UNKNOWN

    def score(self) -> dict[Side, float]:
        """Strength kept and strength destroyed, by value, and objectives held."""
        pieces = self.scenario.pieces
        left = np.where(self.hexes == DESTROYED, 0, self.attributes[:, STRENGTH]).tolist()
        return {
            side: sum(p.value * (n if p.side == side else p.strength - n) for p, n in zip(pieces, left))
            + sum(goal.value for goal, holder in zip(self.scenario.objectives, self.holders) if holder == index)
            for index, side in enumerate(SIDES)
        }

    def game(self, id: str, **about: Any) -> Game:
        if self.shots and self.shots[-1][0] == len(self.frames):
            self.frame(scored=False, tick=self.frames[-1][2])
        stage, scored, tick, hexes, attributes, holders = zip(*self.frames)
        return Game(
            id,
            np.array(stage, np.int16),
            np.array(scored, bool),
            np.stack(hexes),
            np.stack(attributes),
            np.stack(holders),
            np.array(self.shots, np.int32).reshape(-1, 4),
            None if tick[0] is None else np.array(tick, np.int32),
            **about,
        )
