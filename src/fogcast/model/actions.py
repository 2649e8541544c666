"""What players did next in such a position: which piece acts, and then what it does."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import fault
from ..game import SIDES, UNKNOWN, Game, Observation, Scenario, Side, observe
from ..game.numbering import whole
from . import simulated
from .action_counts import Counts, Course
from .action_inputs import Choices, Position
from .action_labels import ACTIONS, Log, action_names, label_count
from .choices import chances, fitted
from .lessons import Arrays, Learner, in_order, packed, spread_over, unpacked
from .trail import Trail

STIFFNESS = 3.0  # of the hold that the simulated games have on each weight
COUNTED_CELLS = 40_000_000  # frames times pieces that are counted
FITTED_CELLS = 300_000  # and on which the weights are fitted; about 80 games of six a side


class Action(NamedTuple):
    piece: str | None  # None when the side does no more in this stage
    action: str  # one of `action_names`, or "none"
    probability: float


class Habits(NamedTuple):
    counts: Counts
    who: Mapping[str, float]  # the weights for which piece acts
    what: Mapping[str, float]  # and for what it does


class Examples(NamedTuple):
    choices: Choices
    chosen: np.ndarray  # [choices] the option that was taken

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        """Parts with fewer options are padded with some that are not on offer."""
        first, total = parts[0].choices, sum(len(part.chosen) for part in parts)
        most = max(part.choices.offered.shape[1] for part in parts)
        inputs, offered = np.zeros((total, most, len(first.names)), np.float32), np.zeros((total, most), bool)
        start = 0
        for choices, chosen in parts:
            place = slice(start, start + len(chosen)), slice(choices.offered.shape[1])
            inputs[place], offered[place] = choices.inputs, choices.offered
            start += len(chosen)
        return cls(Choices(first.names, inputs, offered), np.concatenate([part.chosen for part in parts]))

    def weights(self, prior: Mapping[str, float], stiffness: float) -> dict[str, float]:
        names, inputs, offered = self.choices
        outcomes = self.chosen[:, None] == np.arange(offered.shape[1])
        return dict(zip(names, fitted(inputs, offered, outcomes, in_order(prior, names), stiffness).tolist()))


def _playing(scenario: Scenario) -> list[Side]:
    return [side for side in SIDES if len(scenario.rosters[side])]


def _course(scenario: Scenario, game: Game, side: Side) -> Course:
    return Course(scenario, side, Log.of_game(scenario, game, side))


def count_actions(scenario: Scenario, games: Sequence[Game]) -> Counts:
    return Counts.of(_course(scenario, game, side).events() for game in games for side in _playing(scenario))


def examples(
    scenario: Scenario, game: Game, counts: Counts, is_counted: bool, every_decision: bool = False
) -> Iterator[tuple[Examples, Examples]]:
    """For each side, who acted and what it did: at the scored frames, or else at `every_decision`.

    A game that `is_counted` is judged by the other games' counts.
    """
    for side in _playing(scenario):
        course = _course(scenario, game, side)
        frames = course.decisions() if every_decision else np.flatnonzero(game.scored & game.own_stage(scenario, side))
        if not len(frames):
            continue
        view = observe(scenario, game, side)
        observations = [view.observations[index] for index in view.at_frame[frames]]
        position = Position(course, frames, observations, counts, Counts.of([course.events()] if is_counted else []))
        actor, action = course.actor[frames], course.action[frames]
        acting = np.flatnonzero(actor != UNKNOWN)
        yield Examples(position.who(), actor + 1), Examples(position.what(acting, actor[acting]), action[acting])


class NextActions(Learner[Habits]):
    """It starts from weights fitted to simulated games. `games` give it counts, and move the weights."""

    def _learn(self, scenario: Scenario, games: Sequence[Game]) -> Habits:
        games = spread_over(games, COUNTED_CELLS)
        counts = count_actions(scenario, games)
        real_time = scenario.ticks_per_stage is not None  # such games are scored only as each stage begins
        pairs: list[tuple[Examples, Examples]] = []
        for game in spread_over(games, FITTED_CELLS):
            pairs += examples(scenario, game, counts, is_counted=True, every_decision=real_time)
        if not pairs:
            return Habits(counts, simulated.WHO, simulated.WHAT)
        who, what = map(Examples.joined, zip(*pairs))
        return Habits(counts, who.weights(simulated.WHO, STIFFNESS), what.weights(simulated.WHAT, STIFFNESS))

    def arrays(self) -> Arrays:
        counts, who, what = self.lesson
        return {
            "action_keys": counts.keys,
            "action_counts": counts.counts,
            **packed(who, "who"),
            **packed(what, "what"),
        }

    def _unpack(self, arrays: Mapping[str, np.ndarray]) -> Habits:
        counts = Counts(arrays["action_keys"], arrays["action_counts"])
        return Habits(counts, unpacked(arrays, "who"), unpacked(arrays, "what"))

    def probabilities(self, state: Trail) -> np.ndarray:
        """[labels] During the enemy's stage, it is for the first action of our next."""
        result = np.zeros(label_count(self.scenario))
        observations = self._own_stage(state)
        if not observations or not observations[-1].own:
            result[-1] = 1
            return result
        habits, last = self.lesson, np.array([len(observations) - 1])
        course = Course(self.scenario, state.side, Log.of_observations(self.scenario, state.side, observations))
        position = Position(course, last, observations[-1:], habits.counts)
        pieces = np.flatnonzero(position.in_play[0])
        who = _chances(position.who(), habits.who)[0]
        what = _chances(position.what(np.zeros_like(pieces), pieces), habits.what)
        result[:-1].reshape(-1, len(ACTIONS))[pieces] = who[1 + pieces, None] * what
        result[-1] = who[0]
        return result

    def _own_stage(self, trail: Trail) -> list[Observation]:
        """The side's present stage so far, or the opening of its next; nothing if it has none left."""
        observations = trail.this_stage() or [trail.now(self.scenario)]
        now = observations[-1]
        if self.scenario.moves(trail.side, now.stage):
            return observations
        for stage in range(now.stage + 1, self.scenario.stages + 1):
            if self.scenario.moves(trail.side, stage):
                rested = {name: each._replace(points=None, moved=False, fired=False) for name, each in now.own.items()}
                return [replace(now, stage=stage, own=rested, objectives=trail.holders, hits=())]
        return []

    def top(self, state: Trail, count: int = 3) -> list[Action]:
        """The likeliest actions, likeliest first."""
        if whole(count, "count") < 0:
            raise fault("count", f"{count} is below 0")
        by_label = self.probabilities(state)
        pieces, names = self.scenario.rosters[state.side].names, action_names(self.scenario.board)
        best = []
        for label in np.argsort(-by_label, kind="stable")[: min(int(count), np.count_nonzero(by_label))].tolist():
            piece, action = divmod(label, len(ACTIONS))
            chance, is_none = float(by_label[label]), label == len(by_label) - 1
            best.append(Action(None, "none", chance) if is_none else Action(pieces[piece], names[action], chance))
        return best


def _chances(choices: Choices, weights: Mapping[str, float]) -> np.ndarray:
    return chances(choices.inputs, choices.offered, in_order(weights, choices.names))
