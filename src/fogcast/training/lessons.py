"""Moves to learn from, out of simulated games of random scenarios and out of nothing else."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np

from fogcast.belief.walk import Walk
from fogcast.game import SIDES, Game, Scenario, other
from fogcast.model.counts import Counts
from fogcast.model.learnt import Learnt
from fogcast.model.network import Network
from fogcast.registry.settings import BeliefSettings
from fogcast.simulator import Scripted, play, random_scenario
from fogcast.training.examples import Example, load_examples, play_through, save_examples

LARGE_SHARE = 0.08  # of the scenarios, which may have any size; the rest are of the commoner, cheaper sizes
COMMON = {"size": (22, 64), "pieces": (3, 9), "stages": (10, 22)}
ROWS_A_SCENARIO = 80  # pieces times views
# For each scenario, the numbers of games that its views count, in turn. Many games are slow to simulate, and rarer.
COUNTED = {
    (0, 0, 1, 3): 0.25,
    (0, 2, 5, 8): 0.33,
    (0, 5, 15, 30): 0.26,
    (5, 20, 90, 90): 0.1,
    (20, 300, 300, 300): 0.06,
}
PLAYERS = (8, 24, 100, 300, 300)  # in a scenario
REMEMBERED = 12
WORKERS = -1  # all cores
SWITCH_OFF_SHARE = 0.04  # of predictors, for each source of evidence, so that the network can do without it


class Lesson(NamedTuple):
    scenario: Scenario
    games: list[Game]  # to play through
    replays: list[Game]  # to count, and to remember
    counted: tuple[int, ...]


def _game(scenario: Scenario, seed: str, red: int, blue: int) -> Game:
    players = Scripted(scenario, "red", red, seed), Scripted(scenario, "blue", blue, seed)
    return play(scenario, *players, seed, red_player=str(red), blue_player=str(blue))


def lesson_of(seed: int) -> Lesson:
    rng = np.random.default_rng(seed)
    is_large = rng.random() < LARGE_SHARE
    scenario = random_scenario(seed) if is_large else random_scenario(seed, **COMMON)  # type: ignore[arg-type]
    counted = list(COUNTED)[0 if is_large else rng.choice(len(COUNTED), p=list(COUNTED.values()))]
    views = ROWS_A_SCENARIO * (1 + max(counted) / 100) / (len(scenario.pieces) / 2)
    played = max(round(views / 2), 2)
    # A few regulars play often, and many others seldom.
    turnout = (np.arange(rng.choice(PLAYERS)) + 2.0) ** -rng.uniform(0.3, 1)
    styles = rng.choice(len(turnout), (played + max(counted), 2), p=turnout / turnout.sum()).tolist()
    games = [_game(scenario, f"{seed}-{number}", *pair) for number, pair in enumerate(styles)]
    return Lesson(scenario, games[:played], games[played:], counted)


def _play(seed: int, network: Network, settings: BeliefSettings) -> Iterator[Example]:
    scenario, games, replays, counted = lesson_of(seed)
    rng, walk, predictors = np.random.default_rng([seed, 1]), Walk(scenario), []
    for count in counted:
        switched_off = tuple(name for name in ("plans", "habits", "gaits", "shots") if rng.random() < SWITCH_OFF_SHARE)
        its_network = replace(network, design=replace(network.design, switched_off=switched_off))
        predictors.append(Learnt(scenario, its_network, Counts.of(scenario, replays[:count]), walk))
    for number, game in enumerate(games):
        for side in SIDES:
            history, player = [], game.player(other(side))
            if rng.random() < settings.memory_share:
                history = [each for each in games + replays if each is not game and each.player(other(side)) == player]
                history = history[-rng.integers(1, REMEMBERED + 1) :]
            yield from play_through(predictors[number % len(predictors)], game, side, "game", history, settings, rng)


def _write(path: Path, seed: int, network: Network, settings: BeliefSettings) -> None:
    save_examples(path, list(_play(seed, network, settings)))


def lessons(folder: Path, seeds: range, player: Network, settings: BeliefSettings) -> list[Example]:
    """The moves of the scenarios of `seeds`, as `player` follows them. They are kept in `folder`, a file each."""
    paths = {seed: folder / f"{seed}.npz" for seed in seeds}
    missing = [
        joblib.delayed(_write)(path, seed, player, settings) for seed, path in paths.items() if not path.exists()
    ]
    joblib.Parallel(WORKERS)(missing)
    return [example for path in paths.values() for example in load_examples(path)]
