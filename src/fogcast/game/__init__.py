"""Scenarios, games, and the one door from the truth to a predictor."""

from fogcast.game.game import ATTRIBUTES, GONE, UNKNOWN, Game, Recorder
from fogcast.game.observation import Observation, PieceState, Shot
from fogcast.game.observe import View, observe, observe_frame
from fogcast.game.scenario import SIDES, Objective, Piece, Roster, Scenario, Side, other

__all__ = [
    "ATTRIBUTES", "GONE", "SIDES", "UNKNOWN", "Game", "Objective", "Observation", "Piece", "PieceState", "Recorder",
    "Roster", "Scenario", "Shot", "Side", "View", "observe", "observe_frame", "other",
]  # fmt: skip
