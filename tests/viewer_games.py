"""Scenarios and games that the tests of pictures and pages share."""

from dataclasses import replace

import numpy as np

from fogcast import Belief, load_model
from fogcast.board import MISSING, TERRAINS, Board, Sight
from fogcast.game import Objective, Piece, Recorder, Scenario, observe, other
from fogcast.game.game import STRENGTH
from fogcast.model.win import WinChance
from fogcast.render.replay.side import Analyst
from support import corridor

ROUGH = len(TERRAINS)


def paper_map(layout="odd-q"):
    """8 x 10 with printed numbers, a terrain of its own, a missing corner, a start zone and a late piece."""
    terrain = np.zeros((8, 10), int)
    terrain[2:4, 4], terrain[5, 3:6], terrain[6:, 8:] = TERRAINS.index("woods"), ROUGH, MISSING
    road = np.zeros((8, 10), bool)
    road[4] = True
    flat = np.zeros(80)
    board = Board(8, 10, terrain, flat, road, flat + 1, (*TERRAINS, "rough"), layout=layout)
    pieces = (
        Piece(name="tank", side="red", kind="tank", start=(4, 0), movement=2),
        Piece(name="truck", side="red", kind="truck", start=(5, 0), movement=2),
        Piece(name="17", side="blue", kind="tank", start=((0, 9), (1, 9), (2, 9)), movement=2),
        Piece(name="late", side="blue", kind="tank", start=(4, 9), movement=2, arrives=4),
    )
    sights = {"game": Sight(ranges={"vehicle": 3})}
    return Scenario("paper", board, pieces, (Objective((4, 5)),), stages=6, sights=sights, numbering="printed")


def duel(**changes):
    """One row of twelve hexes, with sight of three. Red has a tank and a carrier with its passenger; blue, a tank."""
    pieces = (
        Piece(name="tank", side="red", kind="tank", start=(0, 0), movement=3, value=2),
        Piece(name="ifv", side="red", kind="ifv", start=(0, 1), movement=3),
        Piece(name="men", side="red", kind="infantry", start=(0, 1), travel="foot", movement=1, carriers=("ifv",)),
        Piece(name="gun", side="blue", kind="tank", start=(0, 11), movement=3),
    )
    return corridor(12, 3, pieces=pieces, objectives=(Objective((0, 5), 10),), **changes)


TANK, IFV, MEN, GUN = range(4)


class Script:
    """Writes a game down, a frame for each thing that happens."""

    def __init__(self, scenario):
        self.scenario, self.record = scenario, Recorder(scenario)
        self.record.start_fresh()

    def stage(self, stage):
        self.record.open_stages(stage)
        return self

    def move(self, column, *hexes):
        for hex in hexes:
            self.record.hexes[[column, *self.record.passengers(column)]] = hex
            self.record.frame()
        return self

    def fire(self, shooter, target, loss, frame=True):
        self.record.shot(shooter, target, loss)
        self.record.wound(target, self.record.attributes[target, STRENGTH] - loss, loss)
        if frame:
            self.record.frame()
        return self

    def destroy(self, column):
        self.record.destroy(column)
        self.record.frame()
        return self

    def game(self, id="g", **about):
        return self.record.game(id, **about)


class Fixed:
    """A predictor that always believes the same `weights` [enemy pieces, hexes], by side."""

    def __init__(self, scenario, **weights):
        self.scenario, self.weights = scenario, weights

    def start(self, side, sight="game", history=()):
        return side, None

    def update(self, state, observation):
        return state[0], observation

    def belief(self, state):
        side, observation = state
        even = np.ones((len(self.scenario.rosters[other(side)]), self.scenario.board.size))
        return Belief(self.scenario, side, observation, self.weights.get(side, even))


def analyst(scenario, predictor=None):
    return Analyst(predictor or load_model("rules", scenario).predictor, WinChance(scenario))


def twin_of(scenario, game, side, frame):
    """The same game as far as `side` could tell by `frame`, when it has yet to see an enemy; and that frame in it.

    The enemy stays at home, frames that showed only its moves are gone, and the game ends soon and the other way.
    """
    view, enemy = observe(scenario, game, side), scenario.rosters[other(side)].columns
    assert not view.seen[: frame + 1].any() and (game.shots[:, 0] > frame).all()
    kept = np.flatnonzero(np.diff(view.at_frame[: frame + 1], prepend=-1))
    hexes, attributes = game.hexes[kept], game.attributes[kept]
    hexes[:, enemy], attributes[:, enemy] = game.hexes[0, enemy], game.attributes[0, enemy]
    arrays = {"stage": game.stage[kept], "scored": game.scored[kept], "holders": game.holders[kept]}
    winner = "red" if game.winner == "blue" else "blue"
    return replace(game, hexes=hexes, attributes=attributes, shots=game.shots[:0], winner=winner, **arrays), len(
        kept
    ) - 1
