"""One side's part of the page."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fogcast.belief import Belief, Predictor, beliefs_at
from fogcast.belief.knowledge import Perspective
from fogcast.game import UNKNOWN, Game, Scenario, Side, observe, other
from fogcast.model.win import WinChance
from fogcast.progress import track
from fogcast.render.replay.course import Course, known_course
from fogcast.render.replay.events import Chronicle, Event
from fogcast.render.replay.heat import Heat, Verdicts
from fogcast.render.replay.moments import Reviewer
from fogcast.render.replay.moves import RecklessMove, Risks, own_moves, reckless

WORK_A_STEP = 15_000_000  # own pieces * enemy pieces * hexes, up to which each step has a belief of its own


@dataclass(frozen=True)
class Analyst:
    """Who looks at the game, and with what."""

    predictor: Predictor
    wins: WinChance
    sight: str = "game"
    histories: Mapping[Side, Sequence[Game]] = field(default_factory=dict)  # of each side's player, for the other side


def steps_a_belief(scenario: Scenario) -> int:
    """A large game has thousands of steps, and its page would take minutes and be too large to send."""
    red, blue = (sum(piece.listed for piece in roster.pieces) for roster in scenario.rosters.values())
    return max(math.ceil(red * blue * scenario.board.size / WORK_A_STEP), 1)


class SideReview:
    def __init__(self, scenario: Scenario, game: Game, side: Side, truth: Course, analyst: Analyst) -> None:
        self.scenario, self.game, self.side, self.truth, self.analyst = scenario, game, side, truth, analyst
        view = observe(scenario, game, side, analyst.sight)
        self.observations = view.observations
        self.known = known = known_course(scenario, truth, side, view)
        viewer = Perspective(scenario, side, analyst.sight)
        self.heat, self.verdicts = Heat(viewer, known), Verdicts(viewer, known, truth)
        self.risks = Risks(scenario, side, len(known))
        self.reckless: list[RecklessMove] = []
        self._study_beliefs()
        self.win = self._win_chances()

    def _beliefs(self) -> Iterator[tuple[Belief, slice]]:
        """Each with the steps for which it is shown."""
        analyst, stride = self.analyst, steps_a_belief(self.scenario)
        steps = np.flatnonzero(self.known.places_in_stage() % stride == 0).tolist()
        history = analyst.histories.get(other(self.side), ())
        state = analyst.predictor.start(self.side, sight=analyst.sight, history=history)
        beliefs = beliefs_at(analyst.predictor, state, self.observations, steps)
        spans = map(slice, steps, [*steps[1:], len(self.known)])
        return zip(track(beliefs, f"Predicting for {self.side}", len(steps)), spans)

    def _study_beliefs(self) -> None:
        moves = own_moves(self.scenario, self.side, self.known)
        opens_stage = self.known.places_in_stage() == 0
        for belief, steps in self._beliefs():
            self.heat.note(belief, steps)
            self.verdicts.note(belief, steps)
            if opens_stage[steps.start] and self.scenario.moves(self.side, belief.observation.stage):
                self.risks.note(belief, steps.start)
            while moves and moves[0].before < steps.stop:
                if found := reckless(belief, moves.pop(0)):
                    self.reckless.append(found)

    def _win_chances(self) -> np.ndarray:
        """[steps]"""
        wins, chances = self.analyst.wins, []
        state = wins.start(self.side)
        is_fresh = self.known.places_in_stage() % steps_a_belief(self.scenario) == 0
        for observation, fresh in zip(self.observations, is_fresh):
            state = wins.update(state, observation)
            chances.append(wins.chance(state) if fresh else chances[-1])
        return np.array(chances)

    def _unrecorded_from(self, events: Sequence[Event]) -> int | None:
        """The stop from which it shows that the game has no shots: before, there may just have been none yet."""
        if len(self.game.shots):
            return None
        own = self.scenario.rosters[self.side].columns
        if (self.known.strength[0, own] == UNKNOWN).all():
            return 0
        return next((event.stop for event in events if event.kind == "loss"), None)

    def _story(self, course: Course) -> dict[str, Any]:
        """What is told along one of the two courses."""
        scenario, game, side = self.scenario, self.game, self.side
        events = Chronicle(scenario, game, side, course, self.verdicts).events()
        reviewer = Reviewer(scenario, side, self.known, course, events)
        moments = reviewer.moments(self.win, game.holders[self.known.frames], self.reckless)
        return {
            "events": [event._asdict() for event in events],
            "moments": [moment._asdict() for moment in moments],
            "win": np.rint(100 * self.win[self.known.stop_at[course.frames]]).astype(int).tolist(),
            "score": course.scores(scenario, game, side).round(2).tolist(),
            "unrecordedFrom": self._unrecorded_from(events),
        }

    def for_page(self) -> dict[str, Any]:
        return {
            "known": self.known.for_page(self.scenario, self.game),
            "knownStory": self._story(self.known),
            "trueStory": self._story(self.truth),
            "heat": self.heat.for_page(),
            "verdicts": self.verdicts.for_page(),
            "risks": self.risks.for_page(),
        }
