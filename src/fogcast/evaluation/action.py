"""The action task: which of the first paper's action labels does this side take next?"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fogcast.errors import FogcastError
from fogcast.evaluation.export import rank_columns
from fogcast.evaluation.intervals import Figures, estimate, means
from fogcast.evaluation.outcomes import RANKED, WHEN, blank_outcomes, compare, hits, log_loss, states_at
from fogcast.evaluation.scoring import Games
from fogcast.evaluation.targets import scored_frames
from fogcast.game import SIDES, UNKNOWN, Game, Observation, Scenario, Side, View
from fogcast.game.game import POINTS
from fogcast.model.action_labels import ACTIONS, Log, action_labels, action_names, label_count

CHOICE = np.dtype([*WHEN, *RANKED, ("label", "i4")])
TOP_K = (1, 3, 5, 10)


def score_actions(
    predictor: Any, scenario: Scenario, game: Game, side: Side, view: View, sight: str, history: Sequence[Game] = ()
) -> np.ndarray:
    """[scored frames] of CHOICE, the warm-up included."""
    frames, labels = np.flatnonzero(scored_frames(scenario, game, side)), label_count(scenario)
    chances = np.zeros((len(frames), labels))
    for row, state in zip(chances, states_at(predictor, side, view, sight, history, frames)):
        weights = np.asarray(predictor.action_chances(state), float)
        if weights.shape != row.shape or weights.min() < 0 or not 0 < weights.sum() < np.inf:
            raise FogcastError(f"{type(predictor).__name__}.action_chances must return {labels} probabilities")
        row[:] = weights / weights.sum()
    outcomes = blank_outcomes(CHOICE, game, frames)
    outcomes["label"] = action_labels(scenario, game, side)[frames]
    compare(chances, outcomes["label"], outcomes)
    return outcomes


def action_result(outcomes: np.ndarray, scenario: Scenario, weights: np.ndarray, against: np.ndarray | None) -> Figures:
    def measure(rows: np.ndarray) -> Figures:
        nll, *top = means(rows, weights, log_loss(rows), *(hits(rows, k) for k in TOP_K))
        return {"top": dict(zip(map(str, TOP_K), top)), "nll": nll}

    return estimate(measure, outcomes, against) or {}


def action_columns(outcomes: np.ndarray, scenario: Scenario) -> dict[str, np.ndarray]:
    place, kind = np.divmod(outcomes["label"], len(ACTIONS))
    acted = outcomes["label"] < label_count(scenario) - 1
    pieces = [
        scenario.rosters[SIDES[viewer]].names[piece] if does else ""
        for viewer, piece, does in zip(outcomes["viewer"], place, acted)
    ]
    actions = np.where(acted, np.array(action_names(scenario.board))[kind], "none")
    return {"label": outcomes["label"], "piece": np.array(pieces), "action": actions} | rank_columns(outcomes)


class Context(NamedTuple):
    """What the baselines know of a frame."""

    side: Side
    stage: int
    last: int  # the label of the action that led to it
    hex: int  # of the piece that took it
    points: float  # that piece's movement points


class LastTwo(NamedTuple):
    side: Side
    observations: tuple[Observation, ...]


class CountedActions:
    """The baseline: what followed the same context in `games`, backing off to less and less of it."""

    remembers = False
    LEVELS = (
        ("side",),
        ("side", "last"),
        ("side", "last", "points"),
        ("side", "stage", "last", "hex"),
        ("side", "stage", "last", "hex", "points"),
    )
    TRUST = 5.0  # each level is worth this many counts to the next

    def __init__(self, scenario: Scenario, games: Games) -> None:
        self.scenario, self.labels = scenario, label_count(scenario)
        followed: Counter[tuple[Context, int]] = Counter()
        for game in games():
            for side in SIDES:
                log = Log.of_game(scenario, game, side)
                contexts, labels = self._contexts(side, log), log.labels(scenario).tolist()
                frames = np.flatnonzero(scored_frames(scenario, game, side)).tolist()
                followed.update((contexts[frame], labels[frame]) for frame in frames)
        self._counts: dict[tuple, Counter[int]] = defaultdict(Counter)
        for (context, label), count in followed.items():
            for key in self._keys(context):
                self._counts[key][label] += count

    def _contexts(self, side: Side, log: Log) -> list[Context]:
        """[frames]"""
        last = np.append(self.labels - 1, log.labels(self.scenario)[:-1])
        acted = last < self.labels - 1
        at = np.arange(len(last)), np.where(acted, last // len(ACTIONS), 0)
        hexes, points = np.where(acted, log.hexes[at], UNKNOWN), np.where(acted, log.attributes[at][:, POINTS], UNKNOWN)
        return [Context(side, *row) for row in zip(log.stage.tolist(), last.tolist(), hexes.tolist(), points.tolist())]

    def _keys(self, context: Context) -> list[tuple]:
        return [(level, *(getattr(context, name) for name in names)) for level, names in enumerate(self.LEVELS)]

    def _context_now(self, state: LastTwo) -> Context:
        return self._contexts(state.side, Log.of_observations(self.scenario, *state))[-1]

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> LastTwo:
        return LastTwo(side, ())

    def update(self, state: LastTwo, observation: Observation) -> LastTwo:
        return LastTwo(state.side, (*state.observations[-1:], observation))

    def action_chances(self, state: LastTwo) -> np.ndarray:
        chances = np.full(self.labels, 1 / self.labels)
        for key in self._keys(self._context_now(state)):
            if counts := self._counts.get(key):
                chances *= self.TRUST
                chances[list(counts)] += list(counts.values())
                chances /= chances.sum()
        return chances


class RepeatedAction(CountedActions):
    """The baseline that counts nothing: half for the last action again, and the rest alike."""

    def __init__(self, scenario: Scenario, games: Games) -> None:
        super().__init__(scenario, tuple)

    def action_chances(self, state: LastTwo) -> np.ndarray:
        chances = np.full(self.labels, 0.5 / (self.labels - 1))
        chances[self._context_now(state).last] = 0.5
        return chances
