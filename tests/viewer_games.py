"""Scenarios and games that the tests of pictures and pages share."""

import numpy as np

from fogcast.board import MISSING, TERRAINS, Board, Sight
from fogcast.game import Objective, Piece, Scenario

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
