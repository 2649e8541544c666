"""Beliefs obey the rules of movement, and do not depend on how a game happens to be written down."""

import heapq
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast import Observation, PieceState, Tracker
from fogcast.belief import beliefs_at
from fogcast.board import LAYOUTS, MISSING, TERRAIN_COST, Board, Sight
from fogcast.game import Objective, Piece, Scenario, other
from fogcast.simulator import random_scenario

ROWS, COLS = 11, 12
COSTS = list(TERRAIN_COST.values())


def centre(layout, row, col):
    line, along = (row, col) if layout.endswith("r") else (col, row)
    shifted = line % 2 == layout.startswith("odd")
    return along + shifted / 2, line * 3**0.5 / 2


@cache
def adjacent(layout, hex):
    centres = [centre(layout, *divmod(each, COLS)) for each in range(ROWS * COLS)]
    return [to for to, there in enumerate(centres) if abs(math.dist(centres[hex], there) - 1) < 1e-6]


def entry_cost(board, piece, origin, hex):
    """From the manual alone."""
    terrain = board.terrain[hex]
    if terrain == MISSING:
        return math.inf
    if piece.travel == "air":
        return 1
    cost = 1 if board.road[hex] else COSTS[terrain]
    if piece.travel == "foot":
        return 1 if cost < math.inf else cost
    return cost / 2 if board.road[hex] and board.road[origin] else cost


def one_move(board, piece, hexes):
    waiting, reached = [(0, hex) for hex in sorted(hexes)], set()
    while waiting:
        spent, hex = heapq.heappop(waiting)
        if spent <= piece.movement and hex not in reached:
            reached.add(hex)
            for to in adjacent(board.layout, hex):
                heapq.heappush(waiting, (spent + entry_cost(board, piece, hex, to), to))
    return reached


def random_field(seed, layout):
    rng = np.random.default_rng(seed)
    terrain = rng.choice([0, 1, 2, 3, 4, MISSING], ROWS * COLS, p=[0.4, 0.1, 0.1, 0.15, 0.2, 0.05])
    starts = [0, *rng.choice(np.arange(4 * COLS, ROWS * COLS), 4, replace=False).tolist()]
    terrain[starts] = 0
    road = (rng.random(ROWS * COLS) < 0.25) & (terrain != MISSING)
    board = Board(ROWS, COLS, terrain, 0 * terrain, road, np.where(road, 1, np.array(COSTS)[terrain]), layout=layout)
    pieces = [Piece("scout", "red", "scout", (0, 0))]
    for start, (travel, most) in zip(starts[1:], [("vehicle", 4), ("vehicle", 1), ("foot", 2), ("air", 1)]):
        name = f"{travel}{most}"
        pieces.append(
            Piece(name, "blue", name, divmod(start, COLS), travel=travel, movement=int(rng.integers(most + 1)))
        )
    sights = {"game": Sight(ranges={"vehicle": 1})}
    return Scenario("field", board, tuple(pieces), (Objective(divmod(starts[1], COLS)),), stages=40, sights=sights)


@pytest.mark.parametrize("model", ["rules", "belief"])
@given(seed=st.integers(0, 10**6), layout=st.sampled_from(LAYOUTS))
def test_beliefs_stay_within_reach_however_many_stages_pass(model, seed, layout):
    scenario = random_field(seed, layout)
    board, enemies = scenario.board, scenario.pieces[1:]
    tracker = Tracker(scenario, model=model)
    reach = {piece.name: {board.flat(piece.start)} for piece in enemies}
    for stage in (*range(1, 8), 39):
        moves = 0 if stage % 2 else 1
        for piece in enemies * (16 if stage == 39 else moves):
            if stage < 39 or piece.movement:
                reach[piece.name] = one_move(board, piece, reach[piece.name])
        belief = tracker.update(Observation(stage, {"scout": PieceState((0, 0))}))
        worlds = belief.sample(30, seed)
        for piece in enemies:
            chances = belief[piece.name].flat
            assert chances[sorted(reach[piece.name])].sum() > 0.999
            assert not any(chances[hex] for hex in range(board.size) if entry_cost(board, piece, hex, hex) == math.inf)
            assert {board.flat(world[piece.name]) for world in worlds} <= reach[piece.name]


@pytest.mark.parametrize("model", ["rules", "belief"])
def test_a_piece_that_turns_up_out_of_reach_is_still_followed(model):
    board = Board(9, 30, *np.zeros((3, 270)), np.ones(270))
    pieces = Piece("scout", "red", "scout", (4, 0)), Piece("lorry", "blue", "lorry", (4, 29), movement=2)
    tracker = Tracker(Scenario("plain", board, pieces, sights={"game": Sight(ranges={"vehicle": 2})}), model=model)
    tracker.update(Observation(3, {"scout": PieceState((4, 6))}, {"lorry": PieceState((4, 8))}))
    tracker.update(Observation(3, {"scout": PieceState((4, 0))}))
    chances = tracker.update(Observation(5, {"scout": PieceState((4, 0))}))["lorry"].flat
    assert chances[board.distances_from(board.flat((4, 8))) <= 2].sum() > 0.999


def beliefs(scenario, games, side):
    """By name, after every seventh observation of the first game, with the others counted."""
    predictor = fogcast.load_model("general", scenario, games[1:]).predictor
    observations = fogcast.observe(scenario, games[0], side).observations
    found = beliefs_at(predictor, predictor.start(side), observations, range(0, len(observations), 7))
    return [{name: piece.grid for name, piece in belief.items()} for belief in found]


def mirrored(scenario, games):
    """Left to right, which turns odd rows shifted right into even ones."""
    board = scenario.board
    to = (np.arange(board.size).reshape(board.rows, board.cols)[:, ::-1]).ravel()
    arrays = {name: getattr(board, name)[to] for name in ("terrain", "height", "road", "cost", "cover", "foot_cost")}

    def across(place):
        return place[0], board.cols - 1 - place[1]

    changed = scenario.replace(
        board=replace(board, layout="even-r", **arrays),
        pieces=tuple(replace(piece, start=tuple(map(across, piece.starts))) for piece in scenario.pieces),
        objectives=tuple(replace(goal, hex=across(goal.hex)) for goal in scenario.objectives),
    )
    return changed, [replace(game, hexes=np.where(game.hexes >= 0, to[game.hexes], game.hexes)) for game in games]


def recoloured(scenario, games):
    changed = scenario.replace(
        pieces=tuple(replace(piece, side=other(piece.side)) for piece in scenario.pieces),
        turns=tuple(turn if turn == "both" else other(turn) for turn in scenario.turns),
    )
    return changed, [replace(game, holders=np.where(game.holders < 0, -1, 1 - game.holders)) for game in games]


def reordered(scenario, games):
    """Sides, pieces, objectives and sight classes, each the other way round."""
    sight, last = scenario.sights["game"], len(scenario.pieces) - 1
    changed = scenario.replace(
        pieces=scenario.pieces[::-1],
        objectives=scenario.objectives[::-1],
        sights={"game": replace(sight, ranges=dict(reversed(sight.ranges.items())))},
    )
    side_size = np.array([len(changed.rosters[piece.side]) for piece in changed.pieces])
    turned = []
    for game in games:
        attributes, shots = game.attributes[:, ::-1].copy(), game.shots.copy()
        attributes[..., -1] = np.where(attributes[..., -1] < 0, -1, side_size - 1 - attributes[..., -1])
        shots[:, 1:3] = last - shots[:, 1:3]
        arrays = {"hexes": game.hexes[:, ::-1], "holders": game.holders[:, ::-1]}
        turned.append(replace(game, attributes=attributes, shots=shots, **arrays))
    return changed, turned


@pytest.mark.parametrize("change", [mirrored, recoloured, reordered])
@pytest.mark.parametrize("counted", [0, 4])
@pytest.mark.parametrize("which", ["built in", "random"])
def test_general_gives_the_same_beliefs_however_the_game_is_written_down(change, counted, which, built_in):
    scenario = built_in
    if which == "random":
        drawn = (random_scenario(seed, size=24, pieces=7, stages=10) for seed in range(99))
        scenario = next(each for each in drawn if each.board.layout == "odd-r" and each.board.exists.all())
    games = list(fogcast.simulate(scenario, 1 + counted, seed=2, workers=1))
    expected = beliefs(scenario, games, "red")
    found = beliefs(*change(scenario, games), "blue" if change is recoloured else "red")
    assert len(found) == len(expected) > 5
    for one, another in zip(found, expected):
        assert one.keys() == another.keys()
        for name, grid in one.items():
            np.testing.assert_allclose(grid[:, ::-1] if change is mirrored else grid, another[name], atol=2e-3)
