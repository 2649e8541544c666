"""Fit the simulator's odds of fire on a dataset's training games: python scripts/fit_fire.py DATASET"""

import sys

import numpy as np
from scipy.optimize import minimize

from fogcast import Dataset


def main(path: str) -> None:
    dataset = Dataset(path)
    board = dataset.scenario.board
    on_foot = np.array([piece.travel == "foot" for piece in dataset.scenario.pieces])
    rows = []
    for game in dataset.games("train"):
        frame, shooter, target, loss = game.shots.T
        origin, aim = game.hexes[frame - 1, shooter], game.hexes[frame - 1, target]
        shots = np.column_stack(
            [2 * on_foot[shooter] + on_foot[target], board.distance(origin, aim), board.cover[aim], loss]
        )
        rows.append(shots[(origin >= 0) & (aim >= 0)])
    pairing, distance, cover, loss = np.concatenate(rows).T
    inputs = np.column_stack([np.eye(4)[pairing], distance, cover])
    found = minimize(
        lambda weights: (np.logaddexp(0, inputs @ weights) - (loss > 0) * (inputs @ weights)).mean(), np.zeros(6)
    )
    print(f"{len(loss)} shots; log-odds for each hex {found.x[4]:.3f}, in cover {found.x[5]:.2f}")
    for index, name in enumerate(("vehicle at vehicle", "vehicle at foot", "foot at vehicle", "foot at foot")):
        hits = np.bincount(loss[pairing == index], minlength=4)[1:4]
        reach = np.percentile(distance[pairing == index], 99.5)
        print(f"{name}: log-odds {found.x[index]:.2f}, range {reach:.0f}, losses {(hits / hits.sum()).round(2)}")


if __name__ == "__main__":
    main(sys.argv[1])
