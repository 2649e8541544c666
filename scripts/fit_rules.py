"""Fit the weights in `fogcast.belief.choices` to a dataset's training games: python scripts/fit_rules.py DATASET"""

import sys
from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize

from fogcast import Dataset
from fogcast.belief.choices import AIMLESS, GOING, STAYING, Choices
from fogcast.belief.positions import stage_starts
from fogcast.belief.walk import Walk
from fogcast.game.game import CARRIER

RIDGE = 1e-3  # large weights that cancel out would fit this map alone


def moves(dataset: Dataset) -> Iterator[tuple[Choices, int, int, int, int]]:
    """For each move on a piece's own points: its choices, origin, end, moves of rest before it, and number."""
    scenario, walk = dataset.scenario, Walk(dataset.scenario)
    for game in dataset.games("train"):
        starts = stage_starts(scenario, game)
        for column, piece in enumerate(scenario.pieces):
            rest = made = 0
            for stage in range(1, int(game.stage[-1]) + 1):
                origin, end = starts[stage : stage + 2, column].tolist()
                if scenario.moves(piece.side, stage) and min(origin, end) >= 0:
                    made += 1
                    if (game.attributes[game.stage == stage, column, CARRIER] < 0).all():
                        yield walk.choices(piece), origin, end, rest, made
                    rest = rest + 1 if origin == end else 0


def fit_staying(traits: np.ndarray, stayed: np.ndarray) -> np.ndarray:
    """Logistic regression on `traits` [moves, STAYING]."""

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, np.where(stayed, -1, 1) * (traits @ weights)).mean()

    return minimize(loss, np.zeros(traits.shape[1])).x


def fit_going(options: list[np.ndarray], chosen: list[int]) -> np.ndarray:
    """Each of `options` is [destinations, GOING], of which one was `chosen`."""
    traits, first = np.vstack(options), np.cumsum([0, *map(len, options)])[:-1]
    move, taken = np.repeat(np.arange(len(options)), list(map(len, options))), first + chosen
    aimless = np.exp(-traits[:, list(GOING).index("distance")])
    aimless = AIMLESS * aimless[taken] / np.add.reduceat(aimless, first)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = np.exp(traits @ weights)
        chances /= np.add.reduceat(chances, first)[move]
        aimed = (1 - AIMLESS) * chances[taken]
        share = aimed / (aimed + aimless)
        gradient = (chances * share[move]) @ traits - share @ traits[taken]
        return -np.log(aimed + aimless).mean() + RIDGE * weights @ weights, gradient / len(
            options
        ) + 2 * RIDGE * weights

    return minimize(loss, np.zeros(traits.shape[1]), jac=True, method="L-BFGS-B").x


def main(path: str) -> None:
    staying, stayed, options, chosen = [], [], [], []
    for choices, origin, end, rest, number in moves(Dataset(path)):
        traits = choices.staying_traits(np.array(origin), np.array(rest), number)
        staying.append([float(traits[name]) for name in STAYING])
        stayed.append(origin == end)
        in_reach = choices.reach.of(origin)
        elsewhere = in_reach.hexes != origin
        if end in in_reach.hexes[elsewhere]:
            traits = choices.going_traits(in_reach)
            options.append(np.column_stack([traits[name] for name in GOING])[elsewhere])
            chosen.append(in_reach.hexes[elsewhere].searchsorted(end))
    print(f"{len(stayed)} moves, of which {len(stayed) - sum(stayed) - len(chosen)} end out of reach")
    print("STAYING =", dict(zip(STAYING, fit_staying(np.array(staying), np.array(stayed)).round(2).tolist())))
    print("GOING =", dict(zip(GOING, fit_going(options, chosen).round(2).tolist())))


if __name__ == "__main__":
    main(sys.argv[1])
