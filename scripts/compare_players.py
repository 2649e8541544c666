"""The statistics that the scripted players are tuned to: python scripts/compare_players.py DATASET

It prints them for the dataset's training games, and for simulated games of the same scenario.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from fogcast import Dataset, simulate
from fogcast.game import Game, Scenario
from fogcast.game.game import CARRIER

PHASES = {"moves 1-2": range(1, 5), "moves 3-5": range(5, 11), "moves 6-10": range(11, 21)}  # by stage
POPULATIONS, GAMES = 8, 40


def moves(scenario: Scenario, game: Game) -> Iterator[tuple[int, int, dict[str, float]]]:
    """For each move that a piece survives: its stage, its column and what there is to say of it."""
    board, ends = scenario.board, game.stage_end()
    from_objective = board.distances_from(scenario.objective_hexes).min(axis=0)
    is_vehicle = np.array([piece.travel == "vehicle" for piece in scenario.pieces])
    for first in np.flatnonzero(game.opening()):
        stage, last = int(game.stage[first]), ends[first]
        for column, piece in enumerate(scenario.pieces):
            track = game.hexes[first : last + 1, column]
            start, end = track[0], track[-1]
            if end < 0 or not scenario.moves(piece.side, stage):
                continue
            figures = {} if is_vehicle[column] else {"aboard": game.attributes[last, column, CARRIER] >= 0}
            if not figures.get("aboard"):
                figures["ends where it began"] = start == end
                figures["ends in cover"] = board.cover[end]
                figures["ends on an objective"] = from_objective[end] == 0
                figures["hexes from an objective"] = from_objective[end]
            if is_vehicle[column]:
                figures["peeks and goes back"] = start == end and (track != start).any()
                figures["ends with another vehicle"] = np.sum(is_vehicle & (game.hexes[last] == end)) > 1
                if start != end:
                    figures["hexes moved, if any"] = board.distance(start, end)
            yield stage, column, figures


def agreement(scenario: Scenario, games: list[Game]) -> Iterator[tuple[int, str, float]]:
    """How often two games have a vehicle on the same hex as a stage ends."""
    for stage in range(1, scenario.stages + 1):
        long_enough = [game for game in games if game.stage[-1] >= stage]
        hexes = np.array([game.hexes[game.stage == stage][-1] for game in long_enough])
        for column, piece in enumerate(scenario.pieces):
            if piece.travel != "vehicle" or not scenario.moves(piece.side, stage):
                continue
            alive = hexes[:, column] >= 0
            players = np.array([game.player(piece.side) or game.id for game in long_enough])[alive]
            pairs = np.triu_indices(len(players), 1)
            same_hex = np.equal.outer(hexes[alive, column], hexes[alive, column])[pairs]
            same_player = np.equal.outer(players, players)[pairs]
            for name, which in (("another player's", ~same_player), ("the same player's", same_player)):
                if which.any():
                    yield stage, f"vehicle: is where it was in {name} game", same_hex[which].mean()


def statistics(samples: Iterable[tuple[Scenario, list[Game]]]) -> dict[str, list[float]]:
    """For each statistic, its mean in each of the PHASES."""
    values = defaultdict(list)
    for scenario, games in samples:
        for game in games:
            for stage, column, figures in moves(scenario, game):
                who = "vehicle" if scenario.pieces[column].travel == "vehicle" else "infantry"
                for name, value in figures.items():
                    values[f"{who}: {name}"].append((stage, value))
        for stage, name, value in agreement(scenario, games):
            values[name].append((stage, value))
    means = {}
    for name in sorted(values, reverse=True):
        stage, value = np.array(values[name], float).T
        means[name] = [value[np.isin(stage, stages)].mean() for stages in PHASES.values()]
    return means


def main(path: str) -> None:
    dataset = Dataset(path)
    real = statistics([(dataset.scenario, list(dataset.games("train")))])
    # Under another name, a scenario has another population.
    renamed = (dataset.scenario.replace(name=f"population {number}") for number in range(POPULATIONS))
    simulated = statistics((each, list(simulate(each, GAMES, workers=1, kind="person"))) for each in renamed)
    print("| real / simulated |", " | ".join(PHASES), "|")
    print("| --- " * (1 + len(PHASES)) + "|")
    for name in real:
        cells = [f"{ours:.2f} / {theirs:.2f}" for ours, theirs in zip(real[name], simulated[name])]
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(sys.argv[1])
