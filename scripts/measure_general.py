"""The figures of `general` that `fogcast evaluate` does not give in one command.

python scripts/measure_general.py replays DATASET [SPLIT] > FIGURES.json     by the number of counted games
python scripts/measure_general.py ablation DATASET SPLIT RUN                 `ship.py`'s RUN, with each source off
python scripts/measure_general.py strangers                                  on maps and players that it never met
"""

import json
import sys
from dataclasses import replace

import numpy as np
from ship import TRUST_IN_SIMULATION

from fogcast import Dataset, Game, Scenario, load_model, simulate
from fogcast.belief import Predictor
from fogcast.evaluation.intervals import interval, resamples
from fogcast.evaluation.metrics import measure
from fogcast.evaluation.outcomes import hits, log_loss
from fogcast.evaluation.scoring import Entrant, score_games
from fogcast.model.learnt import Learnt
from fogcast.simulator import random_scenario
from fogcast.simulator.styles import HELD_OUT_KINDS
from fogcast.training.trimming import tempered

DRAWS = {0: 1, 1: 3, 5: 3, 20: 3, 70: 1}  # by the number of games; the last row has all the training games
SOURCES = ("shots", "gaits", "habits", "plans")
STRANGE_SCENARIOS = range(12)  # seeds below those of training and validation
WORKERS = 1


def draws(dataset: Dataset, counted: int, count: int) -> list[list[str]]:
    """Every n-th of the sorted training ids, from each of the first `count` offsets."""
    ids = sorted(dataset.ids("train"))
    return [ids[offset :: len(ids) // counted][:counted] for offset in range(count)] if counted else [[]]


def figures(predictor: Predictor, scenario: Scenario, games: list[Game]) -> dict[str, np.ndarray]:
    """Each [1 + resamples]: on the games as they are, then on the bootstrap's draws of them."""
    (outcomes,) = score_games([Entrant(predictor)], scenario, games, scenario.benchmark_sight, workers=WORKERS)
    weights = resamples(len(games))
    found = measure(outcomes, scenario, weights)
    contact = measure(outcomes[outcomes["stage"] >= scenario.contact], scenario, weights)
    tops = {f"top{k}": found["top"][k] for k in ("1", "10", "50")}
    return tops | {"nll": found["nll"], "calibration": found["calibration_error"], "contact_top1": contact["top"]["1"]}


def by_replays(dataset: Dataset, games: list[Game]) -> None:
    curves: dict[str, dict] = {"general": {}, "histogram": {}}
    for counted, count in (DRAWS | {len(dataset.ids("train")): 1}).items():
        for model in curves if counted else ["general"]:
            models = (load_model(model, dataset.scenario, dataset, among=ids) for ids in draws(dataset, counted, count))
            each = [figures(model.predictor, dataset.scenario, games) for model in models]
            means = {name: np.mean([draw[name] for draw in each], axis=0) for name in each[0]}
            curves[model][counted] = {name: round(float(values[0]), 4) for name, values in means.items()}
            curves[model][counted]["top1_interval"] = np.round(interval(means["top1"]), 4).tolist()
    print(json.dumps({"curves": curves}, indent=1))


def ablation(dataset: Dataset, games: list[Game], run: str) -> None:
    for counted in (5, len(dataset.ids("train"))):
        whole = load_model(run, dataset.scenario, dataset, counted).predictor
        whole = whole.with_network(tempered(whole.network, TRUST_IN_SIMULATION))
        with_all = figures(whole, dataset.scenario, games)["nll"]
        print(f"{counted} games: log loss {with_all[0]:.3f}")
        for off in (*zip(SOURCES), SOURCES):
            network = replace(whole.network, design=replace(whole.design, switched_off=off))
            predictor = Learnt(dataset.scenario, network, whole.counts, whole.walk)
            change = figures(predictor, dataset.scenario, games)["nll"] - with_all
            print("  without {}: {:+.3f} [{:+.3f}, {:+.3f}]".format(", ".join(off), change[0], *interval(change)))


def strangers() -> None:
    for kind in (None, *HELD_OUT_KINDS):
        rows: dict[str, list] = {"last-seen": [], "rules": [], "general": []}
        for seed in STRANGE_SCENARIOS:
            scenario = random_scenario(seed, pieces=(2, 12))
            games = list(simulate(scenario, 2, seed, kind=kind))
            entrants = [Entrant(load_model(model, scenario).predictor) for model in rows]
            for its, outcomes in zip(rows.values(), score_games(entrants, scenario, games, "game")):
                its.append([log_loss(outcomes).mean(), hits(outcomes, 1).mean()])
        means = "; ".join("{} {:.2f}, {:.3f}".format(model, *np.mean(its, axis=0)) for model, its in rows.items())
        ahead = np.sum(np.array(rows["general"])[:, 0] < np.array(rows["rules"])[:, 0])
        print(f"{kind or 'the usual players'}: {means}; general beats rules in {ahead} of {len(STRANGE_SCENARIOS)}")


def main(what: str, path: str = "aagws", split: str = "test", *run: str) -> None:
    if what == "strangers":
        strangers()
    else:
        dataset = Dataset(path)
        {"replays": by_replays, "ablation": ablation}[what](dataset, list(dataset.games(split)), *run)


if __name__ == "__main__":
    main(*sys.argv[1:])
