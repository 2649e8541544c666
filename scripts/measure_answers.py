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


def shooters(game: Game, frame: int, piece: int) -> list[int]:
    """Who fired at `piece` in this stage, on the hex that it enters at `frame`."""
    shots = game.shots[game.shots[:, 2] == piece]  # a shot shows in the frame after it
    shots = shots[(shots[:, 0] > frame) & (game.stage[shots[:, 0]] == game.stage[frame])]
    stays = game.hexes[:, piece] == game.hexes[frame, piece]
    return [shooter for after, shooter, _, _ in shots.tolist() if stays[frame:after].all()]


def area_under_curve(values: np.ndarray, happened: np.ndarray) -> float:
    positives = happened.sum()
    return (rankdata(values)[happened].mean() - (positives + 1) / 2) / (len(values) - positives)


def average_precision(values: np.ndarray, happened: np.ndarray) -> float:
    """For each step that drew fire, the share that did among those ranked as high or higher."""
    as_high = rankdata(-values, "max")[happened]
    return float(np.mean(rankdata(-values[happened], "max") / as_high))


def all_knowing(belief: Belief, game: Game, frame: int) -> Belief:
    hexes = game.hexes[frame, belief.roster.columns]
    weights = hexes[:, None] == np.arange(belief.scenario.board.size)
    return Belief(belief.scenario, belief.side, belief.observation, weights, alive=hexes >= 0)


def danger(dataset: fogcast.Dataset, games: list[Game]) -> None:
    scenario, rows = dataset.scenario, []
    predictors = [fogcast.load_model(name, scenario, dataset).predictor for name in ("belief", "last-seen")]
    for number, game, side, view in views(scenario, [game for game in games if len(game.shots)]):
        taken, enemies = steps(scenario, game, side, view), scenario.rosters[other(side)].columns
        followed = [beliefs(predictor, side, view, taken["frame"] - 1) for predictor in predictors]
        for (frame, piece, hex), *each in zip(taken[["frame", "piece", "hex"]].tolist(), *followed):
            fired = np.isin(enemies, shooters(game, frame, piece))
            each.append(all_knowing(each[0], game, frame - 1))
            dangers = [belief.danger(scenario.pieces[piece].name, [hex])[0] for belief in each]
            rows.append((number, dangers, fired.any(), (fired & ~view.seen[frame - 1]).any()))
    numbers, dangers, by_anyone, by_hidden = map(np.array, zip(*rows))
    drawn = [np.repeat(np.arange(len(rows)), each[numbers]) for each in resamples(numbers[-1] + 1)[:201].astype(int)]
    for whom, happened in (("anyone", by_anyone), ("a hidden enemy", by_hidden)):
        print(f"{happened.sum()} of {len(happened)} steps drew fire from {whom}")
        for metric in (area_under_curve, average_precision):
            ours, theirs, truth = (np.array([metric(its[each], happened[each]) for each in drawn]) for its in dangers.T)
            gain = "{:+.3f} ({:+.3f} to {:+.3f})".format(ours[0] - theirs[0], *interval(ours - theirs))
            print(f"  {metric.__name__}: {ours[0]:.3f}, last-seen {theirs[0]:.3f}, truth {truth[0]:.3f}; gain {gain}")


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
                    chances = [
                        logistic.win_chance((side, trail.now(scenario))),
                        *(each.chance(trail) for each in models),
                    ]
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
