"""Compare settings of `belief` by cross-validation over the training and validation games.

    python scripts/cross_validate.py DATASET OUT --folds 0,1,2,3 "epochs=2" "epochs=2 plans=false"

Test games are never read. Finished folds are kept in OUT. Differences are paired, against the first variant.
"""

import argparse
from pathlib import Path

import numpy as np

from fogcast import Dataset, load_model, train
from fogcast.dataset.history import History
from fogcast.evaluation.benchmark import Entrant, score_games, summarise

FOLDS = 4


def held_out(path: str, fold: int) -> Dataset:
    """The dataset with one fold as its test games, the others as training games, and the real test games gone."""
    dataset = Dataset(path)
    for game in dataset.ids("test"):
        del dataset.index[game]
    for row, place in zip(dataset.index.values(), np.random.default_rng(0).permutation(len(dataset))):
        row["split"] = "test" if place % FOLDS == fold else "train"
    return dataset


def outcomes(path: str, out: Path, variant: str, fold: int) -> np.ndarray:
    """[2, targets] without memory and with it."""
    folder = out / f"{variant.replace(' ', ',')}-{fold}"
    if not (folder / "outcomes.npy").exists():
        dataset = held_out(path, fold)
        scenario = dataset.scenario
        train(dataset, "belief", folder, settings=dict(pair.split("=") for pair in variant.split()), resume=True)
        predictor = load_model(folder, scenario).predictor
        entrants = [Entrant(predictor), Entrant(predictor, History(dataset, scenario))]
        np.save(
            folder / "outcomes.npy", score_games(entrants, scenario, dataset.games("test"), scenario.benchmark_sight)
        )
    return np.load(folder / "outcomes.npy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset")
    parser.add_argument("out", type=Path)
    parser.add_argument("variants", nargs="+")
    parser.add_argument("--folds", default="0,1,2,3")
    arguments = parser.parse_args()
    scenario, scored = Dataset(arguments.dataset).scenario, {}
    for variant in arguments.variants:
        parts, games = [], 0
        for fold in map(int, arguments.folds.split(",")):
            parts.append(outcomes(arguments.dataset, arguments.out, variant, fold))
            parts[-1]["game"] += games
            games = int(parts[-1]["game"].max()) + 1
        scored[variant], scored[f"{variant} + memory"] = np.concatenate(parts, axis=1)
        for result in summarise(scored, scenario, games, scenario.benchmark_sight)[-2:]:
            line = f"{result['model']:48} top-1 {result['top']['1']:.3f}  top-10 {result['top']['10']:.3f}"
            line += f"  log loss {result['nll']:.3f}  contact top-1 {result['contact']['top']['1']:.3f}"
            if result["difference"]:
                low, high = result["difference"]["intervals"]["nll"]
                line += f"  log loss {low:+.3f} to {high:+.3f}"
            if known := result.get("with_earlier_games"):
                line += f"  top-1 with earlier games {known['top']['1']:.3f}"
            print(f"{line}  calibration {result['calibration_error']:.3f}", flush=True)


if __name__ == "__main__":
    main()
