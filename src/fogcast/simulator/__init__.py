"""A forward model of the game, players for it, and random scenarios to play on."""

from fogcast.simulator.batch import simulate
from fogcast.simulator.bots.arena import arena
from fogcast.simulator.bots.greedy import Greedy
from fogcast.simulator.bots.search import Search
from fogcast.simulator.match import Player, play
from fogcast.simulator.orders import Order
from fogcast.simulator.scenarios import random_scenario
from fogcast.simulator.scripted import Scripted
from fogcast.simulator.state import State

__all__ = ["Greedy", "Order", "Player", "Scripted", "Search", "State", "arena", "play", "random_scenario", "simulate"]
