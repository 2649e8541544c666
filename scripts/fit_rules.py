"""Fit the constants of `rules` on a dataset's training games: python scripts/fit_rules.py DATASET"""

import sys
from dataclasses import asdict, replace

import numpy as np
from scipy.optimize import minimize

from fogcast import Dataset, observe
from fogcast.belief import rules as rules_module
from fogcast.belief.positions import stage_starts
from fogcast.belief.rules import Rules
from fogcast.belief.walk import Constants
from fogcast.game import SIDES, other

GAMES, EVALUATIONS = 40, 200
FITTED = (
    "pull",
    "near",
    "stay",
    "stay_on_foot",
    "stay_near",
    "halt",
    "halt_near",
    "cover",
    "dismount",
    "dismount_near",
    "stray",
)


def main(path: str) -> None:
    rules_module.LOOSE_SHARE = 0  # fit the one walk alone
    dataset = Dataset(path)
    scenario, ids = dataset.scenario, dataset.ids("train")
    views = []
    for number, game in enumerate(map(dataset.game, ids[:: max(len(ids) // GAMES, 1)])):
        side, sight = SIDES[number % 2], list(scenario.sights)[number // 2 % len(scenario.sights)]
        truth = stage_starts(scenario, game)[:, scenario.rosters[other(side)].columns]
        views.append((side, sight, observe(scenario, game, side, sight).observations, truth))

    def constants(values: np.ndarray) -> Constants:
        return replace(Constants(), **dict(zip(FITTED, values.tolist())))

    def loss(values: np.ndarray) -> float:
        """The log loss of hidden pieces as each of the viewer's stages begins."""
        rules, chances = Rules(scenario, constants(values)), []
        rules.rethinks = False
        for side, sight, observations, truth in views:
            state = rules.start(side, sight)
            for observation in observations:
                opens, state = observation.stage > state.evidence.stage, rules.update(state, observation)
                if opens and scenario.moves(side, observation.stage):
                    belief, hexes = rules.belief(state), truth[observation.stage]
                    chances += [
                        each.flat[hexes[belief.roster.index[name]]] for name, each in belief.items() if not each.seen
                    ]
        return float(-np.log(np.maximum(chances, 1e-12)).mean())

    start = np.array([getattr(Constants(), name) for name in FITTED])
    bounds = [(1, 20) if name == "near" else (-8, 8) for name in FITTED]
    found = minimize(loss, start, method="L-BFGS-B", bounds=bounds, options={"eps": 0.01, "maxfun": EVALUATIONS})
    print(f"log loss {loss(start):.3f} -> {found.fun:.3f}", asdict(constants(found.x.round(2))))


if __name__ == "__main__":
    main(sys.argv[1])
