"""One side's part of the page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fogcast.belief import Belief, Predictor, beliefs_at
from fogcast.belief.knowledge import Perspective
from fogcast.game import UNKNOWN, Game, Scenario, Side, observe, other
from fogcast.model.win import WinChance
from fogcast.render.replay.course import Course, known_course
from fogcast.render.replay.economy import Economy
from fogcast.render.replay.events import Chronicle, Event
from fogcast.render.replay.heat import Heat, Verdicts
from fogcast.render.replay.moments import Reviewer
from fogcast.render.replay.moves import RecklessMove, Risks, own_moves, reckless, suspects

MOST_JUDGED = 3  # moves in a stage of a large game


@dataclass(frozen=True)
class Analyst:
    """Who looks at the game, and with what."""

    predictor: Predictor
    wins: WinChance
    sight: str = "game"
    histories: Mapping[Side, Sequence[Game]] = field(default_factory=dict)  # of each side's player, for the other side


class SideReview:
    def __init__(self, scenario: Scenario, game: Game, side: Side, truth: Course, analyst: Analyst) -> None:
        self.scenario, self.game, self.side, self.truth, self.analyst = scenario, game, side, truth, analyst
        view = observe(scenario, game, side, analyst.sight)
        self.observations, self.economy = view.observations, Economy.of(scenario)
        self.known = known = known_course(scenario, truth, side, view)
        viewer = Perspective(scenario, side, analyst.sight)
        self.heat, self.verdicts = Heat(viewer, known), Verdicts(viewer, known, truth)
        self.risks = Risks(scenario, side, len(known))
        self.reckless: list[RecklessMove] = []
        self._study_beliefs()
        self.win = self._win_chances()

    def _beliefs(self) -> Iterator[tuple[Belief, slice]]:
        """Each with the steps for which it is shown."""
        analyst, place = self.analyst, self.known.places_in_stage()
        closes_stage = np.append(place[1:] == 0, False)
        fed = np.flatnonzero((place % self.economy.update_every == 0) | closes_stage)
        shown = np.flatnonzero(place % self.economy.belief_every == 0).tolist()
        history = analyst.histories.get(other(self.side), ())
        state = analyst.predictor.start(self.side, sight=analyst.sight, history=history)
        observations = [self.observations[step] for step in fed]
        beliefs = beliefs_at(analyst.predictor, state, observations, np.searchsorted(fed, shown).tolist())
        spans = map(slice, shown, [*shown[1:], len(self.known)])
        return zip(beliefs, spans)

    def _study_beliefs(self) -> None:
        moves = own_moves(self.scenario, self.side, self.known)
        opens_stage, is_exact = self.known.places_in_stage() == 0, self.economy.is_exact
        for belief, steps in self._beliefs():
            self.heat.note(belief, steps)
            self.verdicts.note(belief, steps)
            stage = belief.observation.stage
            # Each move is judged by the belief as it set out; in a large game, the likeliest few as the stage began.
            judged = [move for move in moves if move.before == steps.start] if is_exact else []
            if opens_stage[steps.start] and self.scenario.moves(self.side, stage):
                belief = self.economy.roughly(belief)
                exposures = self.risks.note(belief, steps.start)
                if not is_exact:
                    in_stage = [move for move in moves if self.known.stage[move.arrived] == stage]
                    judged = suspects(in_stage, exposures)[:MOST_JUDGED]
            self.reckless += filter(None, (reckless(belief, move) for move in judged))

    def _win_chances(self) -> np.ndarray:
        """[steps]"""
        wins = self.analyst.wins
        chances: list[float] = []
        state = wins.start(self.side)
        is_fresh = self.known.places_in_stage() % self.economy.belief_every == 0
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
