"""The figures of docs/answers.md that `fogcast evaluate` does not give.

python scripts/measure_answers.py DATASET SPLIT worlds|danger|targets ...   on the games of SPLIT
python scripts/measure_answers.py DATASET SPLIT win                         cross-validated on train and val
python scripts/measure_answers.py DATASET SPLIT calibration                 on simulated scenarios
"""

import sys
from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

import fogcast
from fogcast.belief import Belief, Predictor, beliefs_at
from fogcast.belief.lots import INDEPENDENT, ONE_PLAN, Coupling
from fogcast.belief.worlds import Sampler
from fogcast.evaluation.exposure import steps
from fogcast.evaluation.intervals import interval, resamples
from fogcast.evaluation.targets import hidden_enemies, per_move_targets
from fogcast.evaluation.win import LogisticWin
from fogcast.game import SIDES, Game, Scenario, Side, View, observe, other
from fogcast.model import simulated, win
from fogcast.simulator import random_scenario, simulate

WORLDS = 200
COUPLINGS = {"independent": INDEPENDENT, "one plan": ONE_PLAN, "twice that": Coupling(0.2, 0.2)}
FOLDS = 5
FIRST_UNSEEN_SEED = 10_000  # `fit_answers.py` counts its scenarios from 0


def views(scenario: Scenario, games: list[Game]) -> Iterator[tuple[int, Game, Side, View]]:
    for number, game in enumerate(games):
        for side in SIDES:
            yield number, game, side, observe(scenario, game, side)


def beliefs(predictor: Predictor, side: Side, view: View, frames: np.ndarray) -> Iterator[Belief]:
    return beliefs_at(predictor, predictor.start(side), view.observations, view.at_frame[frames])


def report(name: str, game: np.ndarray, values: np.ndarray) -> None:
    """The mean of `values`, with an interval by whole games."""
    weights = resamples(game.max() + 1)
    draws = (weights @ np.bincount(game, values)) / (weights @ np.bincount(game))
    print("{}: {:.4f} ({:.4f} to {:.4f}), of {}".format(name, draws[0], *interval(draws), len(values)))


def world_scores(places: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Two proper scores of drawn `places` [worlds, pieces, 2] against `truth` [pieces, 2]. Lower is better."""
    flat, count = places.reshape(len(places), -1), len(places)
    energy = cdist(flat, truth.reshape(1, -1)).mean() - cdist(flat, flat).sum() / (2 * count * (count - 1))
    # The continuous ranked probability score of the distance between each two pieces.
    first, second = np.triu_indices(len(truth), 1)
    apart = np.sort(np.linalg.norm(places[:, first] - places[:, second], axis=2), axis=0)
    spread = (2 * np.arange(count) - count + 1) @ apart / (count * (count - 1))
    pairs = np.abs(apart - np.linalg.norm(truth[first] - truth[second], axis=1)).mean(axis=0) - spread
    return energy, pairs.mean()


def worlds(dataset: fogcast.Dataset, games: list[Game]) -> None:
    scenario, rows = dataset.scenario, []
    predictor, centres = fogcast.load_model("belief", scenario, dataset).predictor, scenario.board.centres
    for number, game, side, view in views(scenario, games):
        hidden = per_move_targets(scenario, game, side, view)
        frames = np.flatnonzero(hidden.any(axis=1))
        for frame, belief in zip(frames, beliefs(predictor, side, view, frames)):
            pieces = hidden[frame] & (belief.alive == 1)
            if pieces.sum() > 1:
                truth = centres[game.hexes[frame, belief.roster.columns[pieces]]]
                drawn = [Sampler(belief, coupling).draw(WORLDS, len(rows)).hexes for coupling in COUPLINGS.values()]
                rows.append((number, [world_scores(centres[hexes[:, pieces]], truth) for hexes in drawn]))
    numbers, scores = map(np.array, zip(*rows))
    for index, score in enumerate(("energy score", "CRPS of pairs' distances")):
        report(f"{score}, independent", numbers, scores[:, 0, index])
        for column, name in list(enumerate(COUPLINGS))[1:]:
            report(f"  {name}, less independent", numbers, scores[:, column, index] - scores[:, 0, index])


def drew_fire(game: Game, frame: int, piece: int) -> bool:
    """Whether `piece` was shot at in this stage, on the hex that it enters at `frame`."""
    shown = game.shots[game.shots[:, 2] == piece, 0]  # a shot shows in the frame after it
    for after in shown[(shown > frame) & (game.stage[shown] == game.stage[frame])]:
        if (game.hexes[frame:after, piece] == game.hexes[frame, piece]).all():
            return True
    return False


def area_under_curve(values: np.ndarray, happened: np.ndarray) -> float:
    positives = happened.sum()
    return (rankdata(values)[happened].mean() - (positives + 1) / 2) / (len(values) - positives)


def danger(dataset: fogcast.Dataset, games: list[Game]) -> None:
    scenario, names = dataset.scenario, ("belief", "last-seen")
    predictors = [fogcast.load_model(name, scenario, dataset).predictor for name in names]
    numbers, happened, dangers = [], [], []
    for number, game, side, view in views(scenario, [game for game in games if len(game.shots)]):
        taken = steps(scenario, game, side, view)
        followed = [beliefs(predictor, side, view, taken["frame"] - 1) for predictor in predictors]
        for (frame, piece, hex), *each in zip(taken[["frame", "piece", "hex"]].tolist(), *followed):
            numbers.append(number)
            happened.append(drew_fire(game, frame, piece))
            dangers.append([belief.danger(scenario.pieces[piece].name, [hex])[0] for belief in each])
    areas = []
    for weights in resamples(numbers[-1] + 1)[:201].astype(int):
        rows = np.repeat(np.arange(len(numbers)), weights[numbers])
        areas.append([area_under_curve(values[rows], np.array(happened)[rows]) for values in np.transpose(dangers)])
    ours, theirs = np.transpose(areas)
    print(f"{sum(happened)} of {len(happened)} steps drew fire")
    for name, draws in (("belief", ours), ("last-seen", theirs), ("difference", ours - theirs)):
        print("  AUC of danger, {}: {:.3f} ({:.3f} to {:.3f})".format(name, draws[0], *interval(draws)))


def targets(dataset: fogcast.Dataset, games: list[Game]) -> None:
    scenario = dataset.scenario
    for name in ("belief", "last-seen"):
        predictor, rows = fogcast.load_model(name, scenario, dataset).predictor, []
        for number, game, side, view in views(scenario, games):
            hidden = hidden_enemies(scenario, game, side, view)
            frames = np.flatnonzero(per_move_targets(scenario, game, side, view).any(axis=1))
            for frame, belief in zip(frames, beliefs(predictor, side, view, frames)):
                truth = game.hexes[frame, scenario.rosters[other(side)].columns][hidden[frame]]
                for radius in (0, 1):
                    for row, col, chance in belief.targets(1, radius):
                        nearest = scenario.board.distance(scenario.board.flat((row, col)), truth).min()
                        rows.append((number, radius, nearest <= radius, chance))
        numbers, radii, holds, said = map(np.array, zip(*rows))
        for radius in (0, 1):
            kept = radii == radius
            report(f"{name}, radius {radius} (it said {said[kept].mean():.3f})", numbers[kept], holds[kept])


def log_loss(chances: np.ndarray, won: np.ndarray) -> np.ndarray:
    return -won * np.log(chances) - (1 - won) * np.log1p(-chances)


def cross_validated_win(dataset: fogcast.Dataset, _: list[Game]) -> None:
    scenario, rows = dataset.scenario, []
    games = [dataset.game(each) for each in sorted(dataset.ids("train") + dataset.ids("val"))]
    for fold in range(FOLDS):
        others = [game for number, game in enumerate(games) if number % FOLDS != fold]
        few = (others[fold :: len(others) // count][:count] for count in (5, 20))
        models = [win.WinChance(scenario, taught.copy) for taught in ([], *few, others)]
        logistic = LogisticWin(scenario, others.copy)
        for number, game in list(enumerate(games))[fold::FOLDS]:
            for side in SIDES if game.winner in SIDES else ():
                for trail in list(win.positions(scenario, game, side))[:-1]:
                    chances = [logistic.win_chance((side, trail.now(scenario))), *(each.chance(trail) for each in models)]
                    rows.append((number, log_loss(np.clip(chances, 0.001, 0.999), game.winner == side)))
    numbers, losses = map(np.array, zip(*rows))
    for column, name in enumerate(("logistic", "no games", "5 games", "20 games", "all games")):
        report(f"log loss, {name}", numbers, losses[:, column])
    report("all games, less logistic", numbers, losses[:, -1] - losses[:, 0])


def calibration(*_: object) -> None:
    """With no games, on scenarios that the shipped weights were not fitted to."""
    chances, won = [], []
    for seed in range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + 100):
        scenario = random_scenario(seed, size=(15, 50), pieces=(2, 20))
        examples = win.Examples.of(scenario, list(simulate(scenario, 3, seed, workers=1)))
        log_odds = examples.inputs @ [simulated.WIN[name] for name in examples.names]
        chances += list(1 / (1 + np.exp(-np.clip(log_odds, -win.SUREST, win.SUREST))))
        won += list(examples.won)
    said, happened = np.array(chances), np.array(won)
    bins = (said * 10).astype(int)
    gap = np.abs(np.bincount(bins, said - happened)).sum() / len(said)
    print(f"log loss {log_loss(said, happened).mean():.3f}; calibration error {gap:.3f}")


MEASURES = {
    "worlds": worlds,
    "danger": danger,
    "targets": targets,
    "win": cross_validated_win,
    "calibration": calibration,
}

if __name__ == "__main__":
    folder, split, *wanted = sys.argv[1:]
    opened = fogcast.Dataset(folder)
    for measure in wanted:
        MEASURES[measure](opened, [opened.game(each) for each in opened.ids(split)])
