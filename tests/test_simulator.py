import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast.game import DESTROYED, SIDES, Objective
from fogcast.game.game import CARRIER, CONCEALED, MARCHING, STRENGTH, SUPPRESSED
from fogcast.simulator import Order, play
from support import assert_same_game, corridor


class Erratic:
    """Gives any order at all."""

    def __init__(self, scenario, seed):
        self.scenario, self.rng = scenario, random.Random(seed)

    def order(self, observation, piece):
        rng, board = self.rng, self.scenario.board
        to = rng.choice([None, self.scenario.objectives[0].hex, board.unflat(rng.randrange(board.size))])
        return Order(to, rng.random() < 0.3, rng.choice([None, *observation.own]), rng.random() < 0.5)


def check_moves(scenario, game):
    board, spent = scenario.board, {}
    for frame, column in zip(*np.nonzero(game.hexes[1:] != game.hexes[:-1])):
        piece, stage, state = scenario.pieces[column], game.stage[frame + 1], game.attributes[frame + 1, column]
        here, there = game.hexes[frame : frame + 2, column]
        assert here != DESTROYED
        if there == DESTROYED:
            assert frame + 1 in game.shots[:, 0]
            continue
        assert scenario.moves(piece.side, stage) and board.distance(here, there) == 1 and np.isfinite(board.cost[there])
        assert all(each.side == piece.side for each, hex in zip(scenario.pieces, game.hexes[frame]) if hex == there)
        if state[CARRIER] < 0:
            cost = (
                1
                if piece.travel == "foot"
                else board.cost[there] / (2 if state[MARCHING] and board.road[here] and board.road[there] else 1)
            )
            spent[stage, column] = spent.get((stage, column), 0) + cost
            assert spent[stage, column] <= piece.movement
    for frame, column in zip(*np.nonzero(game.attributes[..., CARRIER] >= 0)):
        roster, carrier = scenario.rosters[scenario.pieces[column].side], game.attributes[frame, column, CARRIER]
        assert roster.names[carrier] in scenario.pieces[column].carriers
        assert game.hexes[frame, column] == game.hexes[frame, roster.columns[carrier]]


def check_shots(scenario, game):
    assert len({(game.stage[frame], shooter) for frame, shooter, _, _ in game.shots}) == len(game.shots)
    for frame, shooter, target, lost in game.shots:
        hexes, state = game.hexes[frame - 1], game.attributes[frame - 1]
        firing, aimed_at = scenario.pieces[shooter], scenario.pieces[target]
        assert firing.side != aimed_at.side and DESTROYED not in hexes[[shooter, target]]
        assert (
            state[shooter, CARRIER] < 0
            and state[target, CARRIER] < 0
            and not state[shooter, [MARCHING, SUPPRESSED]].any()
        )
        assert (
            scenario.watched_by(firing, int(hexes[shooter]), "game")[
                scenario.classes.index(aimed_at.seen_as), hexes[target]
            ]
            > state[target, CONCEALED]
        )
        assert scenario.board.distance(hexes[shooter], hexes[target]) <= scenario.weapon(firing, aimed_at).range
        assert max(game.attributes[frame, target, STRENGTH], 0) == state[target, STRENGTH] - lost
    for frame, index in zip(*np.nonzero(game.holders[1:] != game.holders[:-1])):
        there = [
            piece.side
            for piece, hex in zip(scenario.pieces, game.hexes[frame + 1])
            if hex == scenario.objective_hexes[index]
        ]
        assert SIDES[game.holders[frame + 1, index]] in there


@given(seed=st.integers(0, 10**6), erratic=st.booleans(), together=st.booleans())
def test_every_move_and_shot_is_legal(built_in, seed, erratic, together):
    scenario = built_in.replace(turns=("both",)) if together else built_in
    game = (
        play(scenario, Erratic(scenario, seed), Erratic(scenario, seed + 1), seed)
        if erratic
        else next(fogcast.simulate(scenario, 1, seed))
    )
    check_moves(scenario, game)
    check_shots(scenario, game)


def test_scripted_games_have_shots_rides_and_both_winners(small_games):
    games = list(small_games.games())
    assert {"red", "blue"} <= {game.winner for game in games}
    assert np.mean([len(game.shots) for game in games]) > 2
    assert np.mean([(game.attributes[..., CARRIER] >= 0).any() for game in games]) > 0.5


def test_the_same_seed_gives_the_same_games_with_any_number_of_workers(small):
    alone, shared = (list(fogcast.simulate(small, 55, seed=3, workers=workers)) for workers in (1, 2))
    for first, second in zip(alone, shared, strict=True):
        assert_same_game(first, second)
    assert not np.array_equal(alone[0].hexes, next(fogcast.simulate(small, 1, seed=4)).hexes)


def test_an_objective_decides_a_game_with_no_shots():
    class Goes:
        def __init__(self, to):
            self.order = lambda observation, piece: Order(to)

    game = play(corridor(objectives=(Objective((0, 3)),)), Goes((0, 3)), Goes(None))
    assert (
        game.winner == "red"
        and game.hexes[-1].tolist() == [3, 11]
        and game.stage[np.argmax(game.holders[:, 0] == 0)] == 3
    )
