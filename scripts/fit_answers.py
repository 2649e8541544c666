"""Fit the weights from which win chance and next action start, on simulated games of random scenarios.

python scripts/fit_answers.py [SCENARIOS]
"""

import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from fogcast.model import actions, simulated, win
from fogcast.simulator import random_scenario, simulate

GAMES = 6  # of each scenario
COUNTED = (0, 0, 2, 5)  # games, by turns, so that the weights serve with few counts or none
FRAMES = 120  # of each view
WIN_RIDGE = 60
HEADING = '"""Weights fitted to simulated games. `scripts/fit_answers.py` writes this file."""\n'


def thinned(examples: actions.Examples, rng: np.random.Generator) -> actions.Examples:
    kept = rng.permutation(len(examples.chosen))[:FRAMES]
    names, inputs, offered = examples.choices
    return actions.Examples(actions.Choices(names, inputs[kept], offered[kept]), examples.chosen[kept])


def table(name: str, weights: Mapping[str, float]) -> str:
    lines = "".join(f'    "{input}": {round(weight, 3) + 0.0},\n' for input, weight in weights.items())
    return f"\n{name} = {{\n{lines}}}\n"


def main(scenarios: int) -> None:
    rng = np.random.default_rng(0)
    results, who, what = [], [], []
    for seed in range(scenarios):
        scenario = random_scenario(seed, size=(15, 50), pieces=(2, 14))
        games = list(simulate(scenario, GAMES, seed, workers=1))
        results.append(win.Examples.of(scenario, games))
        counts = actions.count_actions(scenario, games[1 : 1 + COUNTED[seed % len(COUNTED)]])
        for who_acts, what_it_does in actions.examples(
            scenario, games[0], counts, is_counted=False, every_decision=True
        ):
            who.append(thinned(who_acts, rng))
            what.append(thinned(what_it_does, rng))
    names, inputs, won = results[0].names, *(np.concatenate(column) for column in list(zip(*results))[1:])
    inputs[:, [name.startswith("red,") for name in names]] = 0  # no colour is better across scenarios
    tables = {
        "WIN": win.Examples(names, inputs, won).weights({}, WIN_RIDGE),
        "WHO": actions.Examples.joined(who).weights({}, 1.0),
        "WHAT": actions.Examples.joined(what).weights({}, 1.0),
    }
    text = HEADING + "".join(table(name, weights) for name, weights in tables.items())
    Path(simulated.__file__).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
