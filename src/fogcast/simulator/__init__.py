"""A forward model of the game, players for it, and random scenarios to play on."""

from fogcast.simulator.batch import simulate
from fogcast.simulator.match import Player, play
from fogcast.simulator.orders import Order
from fogcast.simulator.scenarios import random_scenario
from fogcast.simulator.scripted import Scripted
from fogcast.simulator.state import State

__all__ = ["Order", "Player", "Scripted", "State", "play", "random_scenario", "simulate"]
