"""The course of a game, as it truly was or as one side knew it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fogcast.game import DESTROYED, SIDES, UNKNOWN, WAITING, Game, Scenario, Side, View, other
from fogcast.game.game import CARRIER, STRENGTH
from fogcast.render.packing import tracks

STOPS_TO_MIDSTAGE = 7  # on the timeline


@dataclass(frozen=True, eq=False)
class Course:
    """It goes by *stops*: frames in the truth, and steps in a side's view. Pieces are `Scenario.pieces`."""

    frames: np.ndarray  # [stops] the frame at which each begins
    stop_at: np.ndarray  # [frames] the stop in force
    shots: np.ndarray  # [shots, 4] those of `Game.shots` that it holds
    stage: np.ndarray  # [stops]
    hexes: np.ndarray  # [stops, pieces] flat hex or DESTROYED; WAITING if it is off the map or not seen
    strength: np.ndarray  # [stops, pieces] or UNKNOWN
    carrier: np.ndarray  # [stops, pieces] the piece that it rides in, or UNKNOWN

    def __len__(self) -> int:
        return len(self.frames)

    def places_in_stage(self) -> np.ndarray:
        """[stops] how many of its stage's stops come before each."""
        return np.arange(len(self)) - np.searchsorted(self.stage, self.stage)

    def timeline_places(self, scenario: Scenario, game: Game) -> np.ndarray:
        """[stops] in stages from 0. No stop's place depends on how many more its stage will have."""
        if game.tick is not None and scenario.ticks_per_stage:
            return game.tick[self.frames] / scenario.ticks_per_stage
        done = self.places_in_stage()
        halfway = STOPS_TO_MIDSTAGE * max(1, sum(piece.listed for piece in scenario.pieces) / 12)
        return self.stage - 1 + done / (done + halfway)

    def strength_lost(self, scenario: Scenario) -> np.ndarray:
        """[stops, pieces] by the hits on each, and by what more it was seen to have lost."""
        whole = np.array([piece.strength for piece in scenario.pieces], np.int16)
        frame, _, target, loss = self.shots.T
        by_hits = np.zeros(self.hexes.shape, np.int16)
        np.add.at(by_hits, (self.stop_at[frame], target), loss)
        by_hits = by_hits.cumsum(axis=0, dtype=np.int16)
        seen = np.where(self.hexes == DESTROYED, whole, np.where(self.strength >= 0, whole - self.strength, 0))
        seen[:, [piece.kind in scenario.splitting for piece in scenario.pieces]] = 0  # splitting is no loss
        return np.minimum(by_hits + np.maximum.accumulate(np.maximum(seen - by_hits, 0), axis=0), whole)

    def scores(self, scenario: Scenario, game: Game, side: Side) -> np.ndarray:
        """[stops, 2] `side`'s and the other's: strength kept and strength destroyed, by value, and objectives held."""
        lost, worth = self.strength_lost(scenario), np.array([goal.value for goal in scenario.objectives])
        scores = []
        for scorer in (side, other(side)):
            at_first = sum(piece.value * piece.strength for piece in scenario.rosters[scorer].pieces if piece.listed)
            gain = np.array([-piece.value if piece.side == scorer else piece.value for piece in scenario.pieces])
            scores.append(at_first + lost @ gain + (game.holders[self.frames] == SIDES.index(scorer)) @ worth)
        return np.column_stack(scores)

    def for_page(self, scenario: Scenario, game: Game) -> dict[str, Any]:
        return {
            "frames": self.frames.tolist(),
            "stopAt": self.stop_at.tolist(),
            "stage": self.stage.tolist(),
            "tick": None if game.tick is None else game.tick[self.frames].tolist(),
            "place": self.timeline_places(scenario, game).round(4).tolist(),
            "holders": game.holders[self.frames].tolist(),
            "tracks": tracks(self.hexes, self.strength, self.carrier),
        }


def true_course(scenario: Scenario, game: Game) -> Course:
    carrier = np.full(game.hexes.shape, UNKNOWN, np.int16)
    for roster in scenario.rosters.values():
        in_roster = game.attributes[:, roster.columns, CARRIER]
        carrier[:, roster.columns] = np.where(in_roster >= 0, roster.columns[in_roster], UNKNOWN)
    in_play, frames = game.hexes >= 0, np.arange(len(game))
    strength = np.where(in_play, game.attributes[..., STRENGTH], UNKNOWN)
    return Course(frames, frames, game.shots, game.stage, game.hexes, strength, np.where(in_play, carrier, UNKNOWN))


def known_course(scenario: Scenario, truth: Course, side: Side, view: View) -> Course:
    """A side knows all about its own pieces. Of the enemy's, this holds only what its observations say."""
    enemy = scenario.rosters[other(side)]
    frames = np.searchsorted(view.at_frame, np.arange(len(view.observations)))
    hexes, strength, carrier = truth.hexes[frames], truth.strength[frames], truth.carrier[frames]
    hexes[:, enemy.columns], strength[:, enemy.columns], carrier[:, enemy.columns] = WAITING, UNKNOWN, UNKNOWN
    column_of = dict(zip(enemy.names, enemy.columns.tolist()))
    for step, observation in enumerate(view.observations):
        hexes[step, [column_of[name] for name in observation.destroyed]] = DESTROYED
        for name, state in observation.seen.items():
            column = column_of[name]
            hexes[step, column] = scenario.board.flat(state.hex)
            if state.strength is not None:
                strength[step, column] = state.strength
            if state.carrier is not None:
                carrier[step, column] = column_of[state.carrier]
    shots = truth.shots[~np.isin(truth.shots[:, 1:3], enemy.columns).all(axis=1)]
    return Course(frames, view.at_frame, shots, truth.stage[frames], hexes, strength, carrier)
