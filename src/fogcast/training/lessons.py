"""Moves to learn from, out of simulated games of random scenarios and out of nothing else."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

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

# Most scenarios are of the commoner, cheaper sizes. Some have any size, and some are long games in real time.
COMMON: dict[str, Any] = {"size": (22, 64), "pieces": (3, 9), "stages": (10, 22)}
LONG: dict[str, Any] = {"size": (30, 80), "pieces": (3, 9), "stages": (40, 80), "turns": "real-time"}
LARGE_SHARE, LONG_SHARE = 0.06, 0.1
BOTS_SHARE, BOT_KINDS = 0.7, ("script", "camper", "camper", "person")  # of real-time scenarios, and who plays those
ROWS_A_SCENARIO = 500  # pieces times moves times views
FEW = (0, 2, 5, 8)
# For each scenario, the numbers of games that its views count, in turn. Many games are slow to simulate, and rarer.
COUNTED = {
    (0, 0, 1, 3): 0.18,
    FEW: 0.27,
    (0, 5, 15, 30): 0.25,
    (5, 20, 90, 90): 0.15,
    (20, 300, 300, 300): 0.15,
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


def _scenario(seed: int, rng: np.random.Generator) -> tuple[Scenario, tuple[int, ...]]:
    """With the numbers of games that its views count."""
    shape, counted = rng.random(), list(COUNTED)[rng.choice(len(COUNTED), p=list(COUNTED.values()))]
    if shape > LARGE_SHARE + LONG_SHARE:
        return random_scenario(seed, **COMMON), counted
    return random_scenario(seed, **({} if shape < LARGE_SHARE else LONG)), min(counted, FEW, key=max)


def lesson_of(seed: int) -> Lesson:
    rng = np.random.default_rng(seed)
    scenario, counted = _scenario(seed, rng)
    moves = min(scenario.stages / len(scenario.turns), 20) * len(scenario.pieces) / 2  # rows in a view, about
    played = max(round(ROWS_A_SCENARIO * (1 + max(counted) / 200) / moves / 2), 2)
    # A few regulars play often, and many others seldom.
    turnout = (np.arange(rng.choice(PLAYERS)) + 2.0) ** -rng.uniform(0.3, 1)
    are_bots = scenario.ticks_per_stage is not None and rng.random() < BOTS_SHARE
    kinds = rng.choice(BOT_KINDS, len(turnout)).tolist() if are_bots else [None] * len(turnout)
    games = []
    for number in range(played + max(counted)):
        key, styles = f"{seed}-{number}", rng.choice(len(turnout), 2, p=turnout / turnout.sum()).tolist()
        players = [Scripted(scenario, side, style, key, kinds[style]) for side, style in zip(SIDES, styles)]
        games.append(play(scenario, players[0], players[1], key, red_player=str(styles[0]), blue_player=str(styles[1])))
    return Lesson(scenario, games[:played], games[played:], counted)


def _play(seed: int, network: Network, settings: BeliefSettings) -> Iterator[Example]:
    scenario, games, replays, counted = lesson_of(seed)
    rng, walk, predictors = np.random.default_rng([seed, 1]), Walk(scenario), []
    for count in counted:
        switched_off = tuple(name for name in ("plans", "habits", "gaits", "shots") if rng.random() < SWITCH_OFF_SHARE)
        its_network = replace(
            network, design=replace(network.design, switched_off=switched_off, hedge=(0, 0), repeats=False)
        )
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
