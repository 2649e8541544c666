"""Rules and scripted players, producing `Game`s."""

from fogcast.simulator.batch import simulate
from fogcast.simulator.match import Order, Player, play
from fogcast.simulator.scripted import Scripted

__all__ = ["Order", "Player", "Scripted", "play", "simulate"]
