"""Nothing that a side cannot know may change its observations, its beliefs or any answer.

The truth is changed where the side cannot see, and taken through the product by each way that leads from a game to an
answer. Each property is also run with a leak planted in that way, and must fail there.
"""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast.dataset import write_dataset
from fogcast.evaluation import benchmark
from fogcast.game import SIDES, UNKNOWN, observe, other
from fogcast.game.game import ATTRIBUTES, CARRIER, CONCEALED, STRENGTH
from fogcast.game.observe import Observer
from fogcast.model.actions import NextActions
from fogcast.model.trail import Trail
from fogcast.model.win import WinChance
from fogcast.workflows import predicting

HORIZON = 6  # what a side knows is compared up to this stage


def hidden_cells(scenario, game, side):
    """[frames, pieces] bool"""
    hidden = np.zeros(game.hexes.shape, bool)
    hidden[:, scenario.rosters[other(side)].columns] = ~observe(scenario, game, side).seen
    return hidden & (game.hexes >= 0)


def move_unseen(scenario, game, side, rng):
    hidden = hidden_cells(scenario, game, side)
    moved = replace(game, hexes=np.where(hidden, rng.integers(scenario.board.size, size=hidden.shape), game.hexes))
    return replace(game, hexes=np.where(hidden_cells(scenario, moved, side), moved.hexes, game.hexes))


def change_hidden_attributes(scenario, game, side, rng):
    attributes, hidden = game.attributes.copy(), hidden_cells(scenario, game, side)
    attributes[hidden, :CARRIER] = rng.integers(2, size=(hidden.sum(), CARRIER))
    attributes[hidden, STRENGTH] += 1
    attributes[hidden, CARRIER] = UNKNOWN
    attributes[..., CONCEALED] = np.maximum(attributes[..., CONCEALED], game.attributes[..., CONCEALED])
    return replace(game, attributes=attributes)


def change_result(scenario, game, side, rng):
    return replace(game, winner="red" if game.winner != "red" else "blue")


def add_hidden_moves(scenario, game, side, rng):
    frames = np.sort(np.concatenate([np.arange(len(game)), rng.integers(len(game), size=30)]))
    arrays = {name: getattr(game, name)[frames] for name in ("stage", "scored", "hexes", "attributes", "holders")}
    shots = np.column_stack([np.searchsorted(frames, game.shots[:, 0]), game.shots[:, 1:]])
    return move_unseen(scenario, replace(game, shots=shots, **arrays), side, rng)


def change_future(scenario, game, side, rng):
    future = game.stage > HORIZON
    anywhere = rng.integers(scenario.board.size, size=game.hexes.shape)
    hexes = np.where(future[:, None] & (game.hexes >= 0), anywhere, game.hexes)
    return replace(game, hexes=hexes, shots=game.shots[~future[game.shots[:, 0]]])


CHANGES = [move_unseen, change_hidden_attributes, change_result, add_hidden_moves, change_future]


# The door itself.


def door(scenario, game, side):
    return [each for each in observe(scenario, game, side).observations if each.stage <= HORIZON]


def door_holds(change, door, scenario, seed, side):
    game = next(fogcast.simulate(scenario, 1, seed))
    changed = change(scenario, game, side, np.random.default_rng(seed))
    return door(scenario, game, side) == door(scenario, changed, side)


@pytest.mark.parametrize("change", CHANGES)
@given(seed=st.integers(0, 10**6), side=st.sampled_from(SIDES))
def test_observations_do_not_change(change, small, seed, side):
    assert door_holds(change, door, small, seed, side)


@pytest.mark.parametrize("change", CHANGES[:4])
def test_nor_in_real_games(change, aagws):
    for game in map(aagws.game, aagws.ids("val")[:4]):
        changed = change(aagws.scenario, game, "red", np.random.default_rng(0))
        assert observe(aagws.scenario, game, "red").observations == observe(aagws.scenario, changed, "red").observations


def _with_tick(secret):
    return lambda scenario, game, side: [replace(each, tick=secret(game)) for each in door(scenario, game, side)]


def _one_a_frame(scenario, game, side):
    view = observe(scenario, game, side)
    return [view.observations[index] for index in view.at_frame[game.stage <= HORIZON]]


LEAKY_DOORS = {
    move_unseen: _with_tick(lambda game: int(game.hexes[0].sum())),
    change_hidden_attributes: _with_tick(lambda game: int(game.attributes[0, :, STRENGTH].sum())),
    change_result: _with_tick(lambda game: int(game.winner == "red")),
    add_hidden_moves: _one_a_frame,
    change_future: _with_tick(lambda game: int(game.hexes[-1].sum())),
}


@pytest.mark.parametrize("change", CHANGES)
def test_each_change_shows_through_a_leaky_door(change, small):
    assert not door_holds(change, LEAKY_DOORS[change], small, 3, "red")


# The ways from a dataset to an answer.


def answers_of(belief):
    piece = next(iter(belief.observation.own))
    return {
        "probabilities": [each.flat.tolist() for each in belief.values()],
        "chance_in": belief.chance_in((row, col) for row in range(8, 14) for col in range(8, 20)),
        "sample": belief.sample(5, seed=0),
        "exposure": belief.exposure(piece).tolist(),
        "danger": belief.danger(piece).tolist(),
        "targets": belief.targets(5, 1),
        "scouting": belief.scouting(piece),
        "route": [belief.route(piece, goal) for goal in ((0, 9), (10, 10), (19, 19))],
    }


def by_name(answers):
    """From a dictionary of answers at each moment to each answer over time."""
    return {name: [each[name] for each in answers] for name in answers[0]}


def predicted(dataset, model=None):
    """As `predict` and `view` show the game."""
    opened = predicting.open_game(dataset, "shown", model)
    frames = np.flatnonzero(opened.game.opening())[:HORIZON].tolist()
    moments = predicting.Predicting(opened, "red", "game").moments(frames)
    return by_name([answers_of(moment.belief) for moment in moments])


def scored(dataset, **options):
    """As `evaluate` scores it."""
    answers = {}
    for task in ("exposure", "win", "action"):
        path = dataset.path.parent / f"{task}.parquet"
        fogcast.evaluate(dataset, task=task, export=path, force=True, **options)
        rows = pl.read_parquet(path).filter(pl.col("side") == "red", pl.col("stage") <= HORIZON)
        answers[task] = rows["probability"].to_list()
    return answers


@pytest.fixture(scope="module")
def twins(small, tmp_path_factory):
    """Two datasets that differ only in what red cannot know of the game "shown", their one test game."""
    game, *others = fogcast.simulate(small, 6, seed=3, workers=1)
    changed = game = replace(game, id="shown")
    for change in (change_future, move_unseen, change_hidden_attributes, change_result):
        changed = change(small, changed, "red", np.random.default_rng(0))
    splits = {each.id: "train" for each in others} | {"shown": "test"}
    folders = [tmp_path_factory.mktemp("twin") / "games" for _ in range(2)]
    for folder, shown in zip(folders, (game, changed)):
        write_dataset(folder, small, [shown, *others], "simulator", splits)
    return [fogcast.Dataset(folder) for folder in folders]


def differing(first, second):
    return {name for name in first if first[name] != second[name]}


@pytest.mark.parametrize("way", [predicted, scored])
def test_no_answer_changes(way, twins):
    assert not differing(*map(way, twins))


@pytest.mark.parametrize("way", [predicted, scored])
def test_every_answer_changes_if_hidden_enemies_are_sometimes_shown(way, twins, monkeypatch):
    seen_in = Observer.seen_in

    def leaky(observer, game):
        return seen_in(observer, game) | (game.stage % 3 != 0)[:, None]

    monkeypatch.setattr(Observer, "seen_in", leaky)
    first, second = map(way, twins)
    assert differing(first, second) == set(first)


def test_every_answer_changes_if_the_game_shown_is_counted(twins, monkeypatch):
    def counting_all(model, scenario, dataset, counted, among, trust_code):
        return fogcast.load_model(model, scenario, dataset, counted, dataset.ids())

    assert not differing(*(predicted(dataset, "histogram") for dataset in twins))
    monkeypatch.setattr(predicting, "load_model", counting_all)
    first, second = (predicted(dataset, "histogram") for dataset in twins)
    assert differing(first, second) == set(first)


def test_win_and_action_change_if_the_game_scored_is_learnt_from(twins, monkeypatch):
    monkeypatch.setattr(benchmark, "counted_ids", lambda dataset, *_: dataset.ids())
    assert differing(*(scored(dataset, allow_trained=True) for dataset in twins)) >= {"win", "action"}


# What could reach an answer without passing through an observation.


def followed(observations, predictor, wins, actions):
    state, trail, answers = predictor.start("red"), Trail.first("red"), []
    for observation in observations:
        state, trail = predictor.update(state, observation), trail.then(observation)
        if trail.latest.length == 1:
            belief = predictor.belief(state)
            answers.append(answers_of(belief) | {"win": wins.chance(trail), "action": actions.top(trail, 5)})
            answers[-1]["names"] = list(belief)
    return by_name(answers)


def models(scenario):
    return fogcast.load_model(None, scenario).predictor, WinChance(scenario), NextActions(scenario)


def with_newcomer(small, kind, listed):
    """Red's answers in a game in which blue has one more piece, which red never sees."""
    game = next(fogcast.simulate(small, 1, 3))
    newcomer = small.newcomer("blue", f"secret {kind}", kind)
    scenario = small.replace(pieces=(*small.pieces, replace(newcomer, listed=listed)))
    hexes = np.pad(game.hexes, ((0, 0), (0, 1)), constant_values=small.board.size - 1)
    attributes = np.concatenate([game.attributes, np.full((len(game), 1, len(ATTRIBUTES)), UNKNOWN)], axis=1)
    observations = door(scenario, replace(game, hexes=hexes, attributes=attributes), "red")
    assert not any(newcomer.name in each.seen for each in observations)
    return followed(observations, *models(scenario))


def test_a_piece_that_was_never_listed_or_seen_changes_nothing(small):
    kinds = {piece.travel: piece.kind for piece in small.pieces}.values()
    assert not differing(*(with_newcomer(small, kind, listed=False) for kind in kinds))
    if_listed = differing(*(with_newcomer(small, kind, listed=True) for kind in kinds))
    assert if_listed >= {"names", "sample", "exposure", "danger", "targets", "scouting", "win"}


class Remembering:
    """A predictor that begins each game with the weights on which it ended the last."""

    def __init__(self, honest):
        self.honest, self.start, self.update, self.last = honest, honest.start, honest.update, 0

    def belief(self, state):
        belief = self.honest.belief(state)
        self.last = belief.probabilities + self.last
        return fogcast.Belief(belief.scenario, belief.side, belief.observation, self.last)


def test_nothing_is_carried_from_one_game_to_the_next(small):
    game, another = (door(small, each, "red") for each in fogcast.simulate(small, 2, 3))

    def before_and_after(*tools):
        before = followed(game, *tools)
        followed(another, *tools)
        return differing(before, followed(game, *tools))

    predictor, wins, actions = models(small)
    assert not before_and_after(predictor, wins, actions)
    assert before_and_after(Remembering(predictor), wins, actions) >= {"probabilities", "exposure", "targets"}
