"""Scenarios, games, and the one door from the truth to a predictor."""

from .game import ATTRIBUTES, DESTROYED, UNKNOWN, WAITING, Game
from .observation import Contact, Hit, Observation, PieceState, Shot, Wound
from .observe import View, observe, observe_frame
from .pieces import SIDES, Piece, Roster, Side, other
from .recorder import Recorder
from .scenario import Objective, Scenario
from .weapons import Weapon

__all__ = [
    "ATTRIBUTES", "DESTROYED", "SIDES", "UNKNOWN", "WAITING", "Contact", "Game", "Hit", "Objective", "Observation",
    "Piece", "PieceState", "Recorder", "Roster", "Scenario", "Shot", "Side", "View", "Weapon", "Wound",
    "observe", "observe_frame", "other",
]  # fmt: skip
