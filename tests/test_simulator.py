"""The rules, the state and its step, random scenarios and scripted players."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fogcast
from fogcast import FogcastError, Observation, PieceState
from fogcast.board import LAYOUTS, Sight
from fogcast.game import DESTROYED, SIDES, WAITING, Hit, Objective, Piece, Weapon, observe, observe_frame
from fogcast.game.game import CARRIER, CONCEALED, MARCHING, STRENGTH, SUPPRESSED
from fogcast.simulator import Order, Scripted, State, play, random_scenario, simulate
from fogcast.simulator.styles import HELD_OUT_KINDS, KINDS
from support import assert_same_game, board_of, corridor

seeds = st.integers(0, 10**6)
FAR_SIGHT = {"game": Sight(ranges={"vehicle": 20})}


def small_scenario(seed, **bounds):
    return random_scenario(seed, **{"size": (15, 22), "pieces": (2, 8), "stages": (6, 12)} | bounds)


class Erratic:
    """Gives any order at all, and remembers what it was shown and what it said."""

    def __init__(self, scenario, seed, said=None):
        self.scenario, self.rng, self.watched, self.said = (
            scenario,
            random.Random(seed),
            [],
            [] if said is None else said,
        )

    def watch(self, observation):
        self.watched.append(observation)

    def order(self, observation, piece):
        assert observation is self.watched[-1]
        rng, board = self.rng, self.scenario.board
        anywhere = board.unflat(rng.choice(np.flatnonzero(board.exists)))
        places = [None, self.scenario.objectives[0].hex, anywhere, rng.choice(list(observation.own.values())).hex]
        carrier = rng.choice([None, *observation.own])
        order = Order(
            rng.choice(places), rng.random() < 0.3, carrier, rng.random() < 0.5, rng.choice([None] * 5 + places)
        )
        self.said.append((observation, order))
        return order


class Always:
    def __init__(self, order=None, **by_piece):
        self.order = lambda observation, piece: by_piece.get(piece, order or Order())


def check_steps(scenario, game):
    board, spent = scenario.board, Counter()
    for frame, column in zip(*np.nonzero(game.hexes[1:] != game.hexes[:-1])):
        piece, stage, state = scenario.pieces[column], game.stage[frame + 1], game.attributes[frame + 1, column]
        here, there = game.hexes[frame : frame + 2, column]
        assert here != DESTROYED and there != WAITING
        if there == DESTROYED:
            assert frame + 1 in game.shots[:, 0]
            continue
        assert all(each.side == piece.side for each, hex in zip(scenario.pieces, game.hexes[frame]) if hex == there)
        if here == WAITING:
            assert game.opening()[frame + 1] and stage >= piece.arrives and board.unflat(there) in piece.starts
        elif state[CARRIER] < 0:
            assert scenario.moves(piece.side, stage)
            movement = scenario.movement(piece.travel)
            steps = (movement if state[MARCHING] else movement.unhurried).steps
            cost = steps[here, board.neighbours[here].tolist().index(there)]
            if game.tick is None:
                spent[stage, column] += cost
                assert spent[stage, column] <= piece.movement + 1e-3
            else:
                spent[column] += cost
                assert spent[column] <= (game.tick[frame + 1] + 1) / scenario.ticks_per_stage * piece.movement + 1e-3


def check_stages(scenario, game):
    """Each move ends within the reach that beliefs assume, and no hex is overfull."""
    for first in np.flatnonzero(game.opening()):
        last = game.stage_end()[first]
        carried = (game.attributes[first : last + 1, :, CARRIER] >= 0).any(axis=0)
        standing = Counter()
        for column, piece in enumerate(scenario.pieces):
            start, end = game.hexes[[first, last], column].tolist()
            if end >= 0 and not carried[column]:
                assert scenario.reach(piece).allows(start, end)
            if end >= 0 and game.attributes[last, column, CARRIER] < 0:
                standing[piece.side, end] += 1
        assert max(standing.values(), default=0) <= (scenario.stacking or np.inf)
    for frame, column in zip(*np.nonzero(game.attributes[..., CARRIER] >= 0)):
        roster, carrier = scenario.rosters[scenario.pieces[column].side], game.attributes[frame, column, CARRIER]
        assert roster.names[carrier] in scenario.pieces[column].carriers
        assert game.hexes[frame, column] == game.hexes[frame, roster.columns[carrier]]
    if game.tick is not None:
        assert (np.diff(game.tick) >= 0).all() and list(map(scenario.stage_of, game.tick)) == game.stage.tolist()


def check_shots(scenario, game):
    assert len({(game.stage[frame], shooter) for frame, shooter, _, _ in game.shots}) == len(game.shots)
    for frame, shooter, target, lost in game.shots:
        hexes, state = game.hexes[frame - 1], game.attributes[frame - 1]
        firing, aimed_at = scenario.pieces[shooter], scenario.pieces[target]
        assert firing.side != aimed_at.side and min(hexes[[shooter, target]]) >= 0
        assert max(state[[shooter, target], CARRIER]) < 0 and not state[shooter, [MARCHING, SUPPRESSED]].any()
        watched = scenario.watched_by(firing, int(hexes[shooter]), "game")
        assert watched[scenario.classes.index(aimed_at.seen_as), hexes[target]] > state[target, CONCEALED]
        assert scenario.board.distance(hexes[shooter], hexes[target]) <= scenario.weapon(firing, aimed_at).range
        assert max(game.attributes[frame, target, STRENGTH], 0) == state[target, STRENGTH] - lost
    for frame, index in zip(*np.nonzero(game.holders[1:] != game.holders[:-1])):
        on_it = np.flatnonzero(game.hexes[frame + 1] == scenario.objective_hexes[index])
        assert SIDES[game.holders[frame + 1, index]] in [scenario.pieces[column].side for column in on_it]


@settings(max_examples=80)
@given(seed=seeds, kind=st.sampled_from([None, None, None, *KINDS]), stacking=st.sampled_from([None, None, 1, 2]))
def test_every_step_and_shot_is_legal(seed, kind, stacking):
    scenario = small_scenario(seed)
    scenario = scenario.replace(stacking=stacking or scenario.stacking)
    if kind is None:
        game = play(scenario, Erratic(scenario, seed), Erratic(scenario, seed + 1), seed)
    else:
        (game,) = simulate(scenario, 1, seed, kind=kind)
    check_steps(scenario, game)
    check_stages(scenario, game)
    check_shots(scenario, game)


@given(seed=seeds)
def test_players_get_the_observations_of_the_recorded_game(seed):
    scenario = small_scenario(seed)
    players = Erratic(scenario, seed), Erratic(scenario, seed + 1)
    game = play(scenario, *players, seed)
    for side, player in zip(SIDES, players):
        view = observe(scenario, game, side)
        assert player.watched == view.observations
        shots = game.shots[game.stage[game.shots[:, 0]] == game.stage[-1], 1:]
        frame = game.hexes[-1], game.attributes[-1], game.holders[-1]
        last = observe_frame(scenario, side, int(game.stage[-1]), *frame, shots.tolist(), view.observations[-1].tick)
        assert last == view.observations[-1]


@given(seed=seeds)
def test_a_state_follows_a_played_game_alone_or_in_a_batch(seed):
    scenario, said = small_scenario(seed), []
    game = play(scenario, Erratic(scenario, seed, said), Erratic(scenario, seed + 1, said), seed)
    state = State.start(scenario, [seed + 1, seed, seed + 2])
    for observation, order in said:
        assert replace(state.observe(state.acting[1].side, 1), tick=observation.tick) == observation
        state = state.step([Order(), order, order])
    assert state.over[1] and state.acting[1] is None and state.legal_orders(1) == []
    assert state.hexes[1].tolist() == game.hexes[-1].tolist() and state.holders[1].tolist() == game.holders[-1].tolist()
    assert game.winner == {1: "red", 0: "draw", -1: "blue"}[np.sign(state.score("red")[1])]
    together, alone = State.start(scenario, [0, seed]).rollout(), State.start(scenario, [seed]).rollout()
    assert together[1].hexes.tolist() == alone.hexes.tolist() and together.over.all()


@given(seed=seeds)
def test_each_legal_order_arrives_and_the_state_is_left_as_it_was(seed):
    scenario = small_scenario(seed, turns="alternating", pieces=4).replace(weapons=())
    state = State.start(scenario, [seed])
    piece, before = state.acting[0], state.hexes
    column = scenario.pieces.index(piece)
    enemies = [hex for each, hex in zip(scenario.pieces, before[0]) if each.side != piece.side and hex >= 0]
    in_the_way = min(scenario.board.distance(before[0, column], enemies)) <= scenario.reach(piece).most_steps
    orders = state.legal_orders()
    assert len(set(orders)) == len(orders) and Order() in orders
    for order in orders:
        if order.to and not in_the_way:
            assert state.step(order).hexes[0, column] == scenario.board.flat(order.to)
    assert state.hexes.tolist() == before.tolist()


def test_legal_orders_march_only_where_they_must():
    board = replace(board_of(["......."]), road=[True] * 7)
    scenario = corridor(7, reach=0, board=board)
    moves = [Order((0, 1)), Order((0, 2)), Order((0, 3), march=True), Order((0, 4), march=True)]
    assert State.start(scenario).legal_orders() == [Order(), Order(conceal=True), *moves]


def test_a_state_from_an_observation_keeps_the_stage_the_damage_and_the_objectives(built_in):
    own = {"tank1": PieceState((15, 16), strength=2), "ifv1": PieceState((17, 12))}
    own["infantry1"] = PieceState((17, 12), carrier="ifv1")
    seen = {"ifv2": PieceState((15, 19), strength=1)}
    observation = Observation(7, own, seen, ("tank2",), ("red", None, "blue"), hits=[Hit("tank1", "ifv2", 2)])
    worlds = [{"tank1": (2, col), "ifv1": (3, 38), "infantry1": (3, 38), "ifv2": (15, 19)} for col in (38, 39)]
    state = State.from_observation(built_in, "red", observation, worlds, ["tank1"], strength={"tank1": 2})
    assert state.stage.tolist() == [7, 7] and [piece.name for piece in state.acting] == ["tank1"] * 2
    assert state.strength[0].tolist() == [2, 0, 3, 0, 3, 0, 2, 0, 3, 1, 3, 0]
    assert state.holders.tolist() == [[0, -1, 1]] * 2 and state.hexes[:, 6].tolist() == [2 * 42 + 38, 2 * 42 + 39]
    ifv = next(piece.value for piece in built_in.pieces if piece.kind == "ifv")
    assert state.score("red").tolist() == [80 - 50 - 2 * ifv] * 2  # the losses differ by one point of a carrier's
    assert state.observe("blue").own["infantry1"].carrier == "ifv1"
    after = state.step(Order())
    assert after.strength[0, 9] == 1 and after.stage.tolist() == [8, 8]  # tank1 has had its shot, and was the last
    with pytest.raises(FogcastError, match="'tank2' cannot act"):
        State.from_observation(built_in, "red", observation, worlds, ["tank2"])
    with pytest.raises(FogcastError, match="2 worlds need one order or 2, not 3"):
        state.step([Order()] * 3)


def test_worlds_from_a_belief_show_what_was_observed(built_in):
    tracker = fogcast.Tracker(built_in, "red", model="rules")
    beliefs = list(map(tracker.update, observe(built_in, next(simulate(built_in, 1, seed=2)), "red").observations))
    states = {State.from_belief(belief, 5): belief.observation for belief in beliefs[::10]}
    assert any(len(np.unique(state.hexes, axis=0)) == 5 for state in states)
    for state, observation in states.items():
        for world in np.flatnonzero(state.stage == observation.stage):
            again = state.observe("red", world)
            assert again.seen.keys() == observation.seen.keys() and again.objectives == observation.objectives


def test_the_same_seed_gives_the_same_games_with_any_number_of_workers(small):
    alone, shared = (list(simulate(small, 55, seed=3, workers=workers)) for workers in (1, 2))
    for first, second in zip(alone, shared, strict=True):
        assert_same_game(first, second)
    assert not np.array_equal(alone[0].hexes, next(simulate(small, 1, seed=4)).hexes)


def test_an_objective_decides_a_game_with_no_shots():
    game = play(corridor(objectives=(Objective((0, 3)),)), Always(Order((0, 3))), Always())
    assert game.winner == "red" and game.hexes[-1].tolist() == [3, 11]
    assert game.stage[np.argmax(game.holders[:, 0] == 0)] == 3


def test_a_piece_can_peek_and_go_back():
    game = play(corridor(stages=1), Always(Order((0, 0), via=(0, 1))), Always())
    assert game.hexes[:, 0].tolist() == [0, 1, 0, 0]


def test_in_real_time_steps_interleave_and_run_on_into_the_next_stage():
    scenario = corridor(board=board_of([".t.........."]), turns=("both",), ticks_per_stage=60, stages=2)
    game = play(scenario, Always(Order((0, 5))), Always(Order((0, 6))))
    red, blue = (game.tick[1:][np.diff(track) != 0].tolist() for track in game.hexes.T)
    assert red == [90, 119] and blue == [30, 59, 90, 119]  # a town costs 3 points, and a stage brings 2


def test_reinforcements_arrive_in_their_zone_and_a_piece_with_no_start_anywhere():
    late = Piece("late", "red", "tank", start=((0, 1), (0, 2)), arrives=3)
    scenario = corridor(board=board_of(["...~~~~~~~~."]), weapons=())
    scenario = scenario.replace(pieces=(*scenario.pieces, late, Piece("lost", "blue", "tank")))
    games = [play(scenario, Always(), Always(), seed) for seed in range(30)]
    assert all((game.hexes[:, 2] == WAITING).tolist() == (game.stage < 3).tolist() for game in games)
    assert {game.hexes[-1, 2] for game in games} == {1, 2} and {game.hexes[0, 3] for game in games} == {1, 2, 11}


@pytest.mark.parametrize("ticks", [None, 60])
def test_a_passenger_gets_out_only_where_it_can_stand(ticks):
    lift = Piece("lift", "red", "helicopter", (0, 0), travel="air", movement=2)
    squad = Piece("squad", "red", "infantry", (0, 0), travel="foot", carriers=("lift",))
    scenario = corridor(board=board_of([".~~~........"]), turns=("red",), ticks_per_stage=ticks, stages=3)
    state = State.start(scenario.replace(pieces=(lift, squad, scenario.pieces[1])))
    for order in (Order(board="lift"), Order((0, 2)), Order(), Order((0, 2))):
        state = state.step(order)
    over_water = state.observe("red").own["squad"]
    assert (over_water.hex, over_water.carrier) == ((0, 2), "lift")


def test_an_order_takes_a_hex_in_any_form():
    printed = corridor(numbering="printed", stages=1)
    for place in ([0, 2], np.array([0, 2]), (0.0, 2.0), 301):
        assert play(printed, Always(Order(place)), Always()).hexes[-1, 0] == 2
    with pytest.raises(FogcastError, match="red's 'r'"):
        play(printed, Always(Order((0, 1.5))), Always())


def test_fire_follows_the_scenarios_weapons():
    weapon = Weapon("tank", "tank", range=4, hit=0.5, losses=(3, 0, 1), per_hex=-0.25, in_cover=-1)
    scenario = corridor(5, board=board_of(["....w"]), sights=FAR_SIGHT, weapons=(weapon,))
    lost = 3 - State.start(scenario, range(8000)).step(Order()).strength[:, 1]
    hit = 1 / (1 + np.exp(2))
    assert np.bincount(lost) / 8000 == pytest.approx([1 - hit, 0.75 * hit, 0, 0.25 * hit], abs=0.01)
    out_of_range = scenario.replace(weapons=(replace(weapon, range=3),))
    assert len(play(out_of_range, Always(), Always()).shots) == 0


def test_each_step_in_sight_draws_fire_three_times_in_ten():
    scenario = corridor(sights=FAR_SIGHT, weapons=(Weapon("tank", "tank", range=18, hit=1),))
    strength = State.start(scenario, range(4000)).step(Order((0, 2))).strength[:, 0]
    assert np.mean(strength < 3) == pytest.approx(1 - 0.7**2, abs=0.025)


@pytest.mark.parametrize(("order", "message"), [(Order((3, 3)), "off the map"), ((0, 1), "needs an Order")])
def test_a_bad_order_is_named(order, message):
    with pytest.raises(FogcastError, match=f"red's 'r' .*{message}"):
        play(corridor(), Always(order), Always())


def test_random_scenarios_keep_their_bounds_vary_and_can_be_crossed():
    scenarios = [random_scenario(seed, size=(15, 30)) for seed in range(40)]
    for scenario in scenarios:
        board = scenario.board
        assert 15 <= min(board.rows, board.cols) <= max(board.rows, board.cols) <= 30
        assert 1 <= len(scenario.objectives) <= 7 and all(2 <= len(each) <= 40 for each in scenario.rosters.values())
        starts = [board.flat(start) for piece in scenario.pieces for start in piece.starts]
        for goal in scenario.objective_hexes:
            assert np.isfinite(scenario.movement("vehicle").costs_to(goal)[starts]).all()
    assert {scenario.board.layout for scenario in scenarios} == set(LAYOUTS)
    assert len({(len(scenario.turns), scenario.ticks_per_stage is None) for scenario in scenarios}) == 3
    assert random_scenario(7, size=(15, 30)).fingerprint == scenarios[7].fingerprint != scenarios[8].fingerprint
    with pytest.raises(FogcastError, match="size: expected"):
        random_scenario(size=(30, 20))


def test_scripted_games_have_shots_rides_and_both_winners(small_games):
    games = list(small_games.games())
    assert {"red", "blue"} <= {game.winner for game in games}
    assert np.mean([len(game.shots) for game in games]) > 2
    assert np.mean([(game.attributes[..., CARRIER] >= 0).any() for game in games]) > 0.5


def test_a_player_repeats_its_opening_but_not_exactly(built_in):
    short = built_in.replace(stages=5)

    def opening(style, seed):
        return play(short, Scripted(short, "red", style, seed, "person"), Always(), seed).hexes[-1, :4]

    first, again = (np.array([opening(style, f"{style} {game}") for style in range(24)]) for game in (0, 1))
    assert 2 * np.mean(first == np.roll(again, 1, axis=0)) < np.mean(first == again) < 0.9


def test_held_out_kinds_play_only_when_asked_for():
    kinds = {Scripted(small_scenario(seed), "red", style).kind for seed in range(6) for style in range(0, 24, 3)}
    assert "person" in kinds and len(kinds) > 1 and kinds.isdisjoint(HELD_OUT_KINDS)


@pytest.mark.parametrize("turns", [("red",), ("blue", "both", "red")])
def test_scripted_players_cope_with_no_objectives_and_no_way_to_each_other(turns):
    scenario = corridor(board=board_of([".~~~~~~~~~~."]), turns=turns)
    for kind in KINDS:
        (game,) = simulate(scenario, 1, kind=kind)
        assert game.winner == "draw" and game.stage[-1] == 6 and (game.hexes == [0, 11]).all()
