"""What the next action is judged by: first which piece acts, then what it does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..game import UNKNOWN, Observation
from ..game.game import CARRIER, CONCEALED, FIRED, MARCHING, POINTS, SUPPRESSED
from .action_counts import PIECE_CONTEXTS, RESTS, SIDE_CONTEXTS, Counts, Course
from .action_labels import ACTIONS, STEPS

Inputs = dict[str, np.ndarray | float]
PSEUDO_COUNT = 0.2
FAR = 1000  # hexes to the nearest enemy in sight, when there is none
IN_RANGE = 12  # hexes within which an enemy in sight is worth a shot


class Choices(NamedTuple):
    names: list[str]  # of the inputs
    inputs: np.ndarray  # [choices, options, names]
    offered: np.ndarray  # [choices, options] bool


def stacked(inputs: Mapping[str, np.ndarray | float], shape: tuple[int, ...]) -> np.ndarray:
    """[*shape, inputs], each broadcast to `shape`."""
    result = np.empty((len(inputs), *shape), np.float32)
    for row, values in zip(result, inputs.values()):
        row[...] = values
    return np.moveaxis(result, 0, -1)


def _blended(counts: np.ndarray) -> np.ndarray:
    """[cases, outcomes] from counts [cases, contexts, outcomes], each context smoothed towards the more general."""
    chances = np.full(counts.shape[::2], 1 / counts.shape[2], np.float32)
    for context in counts.transpose(1, 0, 2)[::-1]:
        chances = (context + 3 * chances) / (context.sum(axis=1, keepdims=True) + 3)
    return chances


class Position:
    """Some `frames` of a course, with the observation at each. Its arrays are [frames, pieces] unless stated."""

    def __init__(
        self,
        course: Course,
        frames: np.ndarray,
        observations: Sequence[Observation],
        counts: Counts,
        left_out: Counts | None = None,
    ) -> None:
        self.course, self.frames, self.counts, self.left_out = course, frames, counts, left_out
        self.scenario, self.roster, self.board = course.scenario, course.roster, course.scenario.board
        self.in_play, self.hex, self.aboard = course.in_play[frames], course.hex[frames], course.aboard[frames]
        self.attributes = course.log.attributes[frames]
        self.movement = np.array([piece.movement for piece in self.roster.pieces], np.float32)
        told = self.attributes[..., POINTS]
        self.points = np.where(told >= 0, told, np.maximum(self.movement - course.spent[frames], 0))
        self.enemy_distance = np.full(self.hex.shape, FAR)
        for row, observation in enumerate(observations):
            if observation.seen:
                enemies = np.array([self.board.flat(state.hex) for state in observation.seen.values()])
                self.enemy_distance[row] = self.board.distance(self.hex[row], enemies[:, None]).min(axis=0)
        has_fired = (self.attributes[..., FIRED] > 0) | (course.last_action[frames] == ACTIONS.index("fire"))
        self.may_fire = (self.enemy_distance <= IN_RANGE) & ~has_fired & ~self.aboard
        on_objective = self.hex[..., None] == np.array(self.scenario.objective_hexes)
        self.may_occupy = (on_objective & ~course.log.holds[frames, None]).any(axis=2) & ~self.aboard
        self.on_objective = on_objective.any(axis=2)
        self.may_board = np.zeros(self.hex.shape, bool)
        self.carries = np.zeros(self.hex.shape, bool)
        for piece, carriers in enumerate(self.roster.carriers):
            for carrier in carriers:
                self.may_board[:, piece] |= (self.hex[:, carrier] == self.hex[:, piece]) & ~self.aboard[:, piece]
                self.carries[:, carrier] |= self.attributes[:, piece, CARRIER] == carrier
        # [frames, pieces, STEPS] each step's cost, and how much nearer it leads to an objective
        self.step_cost, self.progress = np.zeros((2, *self.hex.shape, STEPS), np.float32)
        self.to_go = np.zeros(self.hex.shape, np.float32)
        for travel in {piece.travel for piece in self.roster.pieces}:
            self._look_around(travel)
        rows, pieces = np.nonzero(self.in_play)
        self.piece_counts = np.zeros((*self.hex.shape, len(PIECE_CONTEXTS), RESTS + 1), np.float32)
        self.piece_counts[rows, pieces] = self.count(course.piece_keys(frames[rows], pieces), np.arange(RESTS + 1))

    def count(self, contexts: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        counts = self.counts.at(contexts, outcomes)
        return counts if self.left_out is None else counts - self.left_out.at(contexts, outcomes)

    def _look_around(self, travel: str) -> None:
        pieces = [index for index, piece in enumerate(self.roster.pieces) if piece.travel == travel]
        movement, hexes = self.scenario.movement(travel).unhurried, self.hex[:, pieces]  # type: ignore[arg-type]
        self.step_cost[:, pieces] = movement.steps[hexes]
        if self.scenario.objectives:
            to_go = np.minimum(movement.costs_to(*self.scenario.objective_hexes), FAR)
            self.to_go[:, pieces] = to_go[hexes]
            self.progress[:, pieces] = np.clip(to_go[hexes, None] - to_go[self.board.neighbours[hexes]], -1, 1)

    def who(self) -> Choices:
        """At each frame, the choice of who acts next: nobody, or each of the pieces."""
        course, frames = self.course, self.frames
        last, fresh = course.is_last_actor[frames], course.deeds[frames] == 0
        can_step = (self.step_cost.min(axis=2) <= self.points) & ~self.aboard
        has_stepped = course.heading[frames] != UNKNOWN
        is_back = has_stepped & (self.hex == course.origin[frames])
        is_far_out = self.board.distance(course.origin[frames], self.hex) >= course.deeds[frames]
        has_begun, leader = last.any(axis=1, keepdims=True), (frames, course.last_actor[frames])
        from_leader = self.board.distance(self.hex, course.origin[leader][:, None])
        left = self.points / np.maximum(self.movement, 1)
        on_foot = np.array([piece.travel == "foot" for piece in self.roster.pieces])
        pieces: Inputs = {
            "acted last": last,
            "acted last, can step": last & can_step,
            "acted last, points left": last * left,
            "acted last, one point left": last & (self.points == 1),
            "acted last, marching": last & (self.attributes[..., MARCHING] > 0),
            "acted last, back at its origin": last & is_back,
            "acted last, in cover": last & can_step & self.board.cover[self.hex],
            "acted last, did not step": last & (course.last_action[frames] >= STEPS),
            "acted last, may fire": last & self.may_fire,
            "acted last, going straight out": last & can_step & is_far_out,
            "acted last, on an objective": last & self.on_objective,
            "twin of the last": has_begun & fresh & (self.roster.kind == self.roster.kind[leader[1], None]),
            "near where the last began": (has_begun & ~last) / (1 + from_leader),
            "has not acted": fresh,
            "has not acted, can step": fresh & can_step,
            "can step": can_step,
            "far to go": can_step * np.minimum(self.to_go / np.maximum(self.movement, 1), 2),
            "aboard": self.aboard,
            "on foot": on_foot,
            "carries": self.carries,
            "may fire": self.may_fire,
            "may occupy": self.may_occupy,
            "may board": self.may_board,
            "on an objective": self.on_objective,
            "concealed": self.attributes[..., CONCEALED] > 0,
            "suppressed": self.attributes[..., SUPPRESSED] > 0,
        }
        nobody: Inputs = {
            "end": 1.0,
            "end, nobody has acted": ~has_begun[:, 0],
            "end, pieces waiting": np.log1p((fresh & can_step & self.in_play).sum(axis=1)),
            "end, late in the game": course.log.stage[frames] / self.scenario.stages,
        }
        self._who_was_counted(pieces, nobody)
        names = list(pieces | nobody)
        for_nobody = stacked({name: nobody.get(name, 0.0) for name in names}, frames.shape)
        for_pieces = stacked({name: pieces.get(name, 0.0) for name in names}, self.hex.shape)
        offered = np.column_stack([np.ones(len(frames), bool), self.in_play])
        return Choices(names, np.concatenate([for_nobody[:, None], for_pieces], axis=1), offered)

    def _who_was_counted(self, pieces: Inputs, nobody: Inputs) -> None:
        course, shape, counts = self.course, self.hex.shape, self.piece_counts
        acted, rested = counts[..., :RESTS].sum(axis=3), counts[..., RESTS]
        goes_on = np.log((acted + PSEUDO_COUNT) / (rested + PSEUDO_COUNT))
        last = course.is_last_actor[self.frames]
        for index, context in enumerate(PIECE_CONTEXTS):
            pieces[f"goes on, {context}"] = goes_on[..., index] * last
            pieces[f"sets out, {context}"] = goes_on[..., index] * ~last
        counts = self.count(course.side_keys(self.frames), np.arange(UNKNOWN, shape[1]))  # nobody comes first
        shares = counts / (counts.sum(axis=2, keepdims=True) + 1)
        for index, context in enumerate(SIDE_CONTEXTS):
            for name, values in (("count", np.log1p(counts[:, index] / PSEUDO_COUNT)), ("share", shares[:, index])):
                pieces[f"{name}, {context}"] = values[:, 1:] * ~last
                nobody[f"{name}, {context}"] = values[:, 0]
                pieces[f"{name} of going on, {context}"] = values[:, 1:] * last

    def what(self, row: np.ndarray, piece: np.ndarray) -> Choices:
        """The choice among ACTIONS for each `piece` [cases], given that it acts at the `row`-th of our frames."""
        at = row, piece
        counts = self.piece_counts[at][..., :RESTS]
        inputs: Inputs = {"blended counts": np.log(_blended(counts))}
        shares = counts / (counts.sum(axis=2, keepdims=True) + 1)
        for index, context in enumerate(PIECE_CONTEXTS):
            inputs[f"count, {context}"] = np.log1p(counts[:, index] / PSEUDO_COUNT)
            inputs[f"share, {context}"] = shares[:, index]
        for name, values in self._steps(row, piece).items():
            inputs[f"step {name}"] = only_steps = np.zeros((len(row), len(ACTIONS)), np.float32)
            only_steps[:, :STEPS] = values
        stands_still = self.course.heading[self.frames[row], piece] == UNKNOWN
        attributes = self.attributes[at]
        can = {
            "board": self.may_board[at],
            "dismount": self.aboard[at],
            "fire": self.may_fire[at],
            "occupy": self.may_occupy[at],
            "conceal": stands_still & (attributes[:, CONCEALED] == 0) & ~self.aboard[at],
            "march": self.board.road[self.hex[at]] & (attributes[:, MARCHING] == 0),
            "lift suppression": attributes[:, SUPPRESSED] > 0,
            "jump": ~self.aboard[at],
        }
        for action, is_possible in can.items():
            is_it = np.array(ACTIONS) == action
            inputs[action], inputs[f"{action}, possible"] = is_it, is_it * is_possible[:, None]
        offered = np.ones((len(row), len(ACTIONS)), bool)
        offered[:, :STEPS] = self.board.neighbours[self.hex[at]] >= 0
        return Choices(list(inputs), stacked(inputs, offered.shape), offered)

    def _steps(self, row: np.ndarray, piece: np.ndarray) -> dict[str, np.ndarray]:
        """Inputs [cases, STEPS]."""
        board, at, then = self.board, (row, piece), (self.frames[row], piece)
        here, origin, heading = self.hex[at][:, None], self.course.origin[then][:, None], self.course.heading[then]
        there, cost, points = board.neighbours[here[:, 0]], self.step_cost[at], self.points[at][:, None]
        turn = np.where(heading[:, None] == UNKNOWN, UNKNOWN, (np.arange(STEPS) - heading[:, None]) % STEPS)
        away = board.distance(origin, here)
        outward = board.distance(origin, there) - away
        last_chance_back = (away > 0) & (points <= away + 1) & (points >= away)
        near_enemy = (self.enemy_distance[at] < FAR)[:, None]
        is_far = self.to_go[at][:, None] > self.movement[piece, None]
        marching = self.attributes[at][:, MARCHING, None] > 0
        last_step = cost > points - 1
        rise = np.clip(board.height[there] - board.height[here], -1, 1)
        return {
            "blocked": np.isinf(cost) | self.aboard[at][:, None],
            "too dear": (cost > points) & ~marching,
            "cost": np.minimum(cost, 5),
            "uses up its points": cost == points,
            "onto a road": board.road[there],
            "marching on a road": board.road[there] & marching,
            "into cover": board.cover[there],
            "into cover, to end": board.cover[there] & last_step,
            "uphill": rise,
            "uphill, to end": rise * last_step,
            "onto an objective": np.isin(there, self.scenario.objective_hexes),
            "towards an objective": self.progress[at],
            "towards a far objective": self.progress[at] * is_far,
            "straight on": turn == 0,
            "bearing off": (turn == 1) | (turn == STEPS - 1),
            "reversing": turn == STEPS // 2,
            "reversing, enemy in sight": (turn == STEPS // 2) & near_enemy,
            "reversing, to end": (turn == STEPS // 2) & last_step,
            "outward": outward,
            "outward, having turned back": outward * (self.course.deeds[then][:, None] > away),
            "onto a friend": (there[..., None] == self.course.log.hexes[self.frames[row], None]).any(axis=2),
            "outward, last chance back": outward * last_chance_back,
            "onto its origin": there == origin,
            "onto its origin, to end": (there == origin) & last_step,
        }
