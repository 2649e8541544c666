"""Accuracy on imported Miaosuan replays, from both sides, as each stage begins.

python scripts/measure_miaosuan.py DATASET
"""

import sys
from collections.abc import Iterator

import numpy as np

from fogcast import Dataset
from fogcast.belief import Predictor
from fogcast.belief.protocol import beliefs_at
from fogcast.game import SIDES, Game, Scenario, observe, other
from fogcast.registry import load_model

LONG = 300  # ticks out of sight


def targets(predictor: Predictor, scenario: Scenario, game: Game) -> Iterator[tuple[float, float, int]]:
    """For each hidden enemy: top-1, with ties at their expected value; log loss; and the ticks since it was seen."""
    assert game.tick is not None
    frames = np.flatnonzero(game.scored)
    for side in SIDES:
        view, columns = observe(scenario, game, side), scenario.rosters[other(side)].columns
        last_seen = np.maximum.accumulate(np.where(view.seen, game.tick[:, None], 0))  # [frames, enemy pieces]
        beliefs = beliefs_at(predictor, predictor.start(side), view.observations, view.at_frame[frames])
        for frame, belief in zip(frames, beliefs):
            for piece, hex in enumerate(game.hexes[frame, columns]):
                if hex >= 0 and not view.seen[frame, piece]:
                    chances = belief.probabilities[piece]
                    best = chances == chances.max()
                    loss = -np.log(max(chances[hex], 1e-12))
                    yield best[hex] / best.sum(), loss, game.tick[frame] - last_seen[frame, piece]


def main() -> None:
    dataset = Dataset(sys.argv[1])
    scenario, games = dataset.scenario, [dataset.game(id) for id in dataset.ids()]
    print(f"| Model | Top-1 | Log loss | Top-1, unseen for over {LONG} ticks | Log loss, likewise |\n|" + " --- |" * 5)
    for name, counts_others in (("last-seen", False), ("rules", False), ("general", False), ("general", True)):
        predictor, rows = load_model(name, scenario).predictor, []
        for game in games:
            if counts_others:
                predictor = load_model(name, scenario, [each for each in games if each is not game]).predictor
            rows += targets(predictor, scenario, game)
        top, loss, unseen = np.array(rows).T
        figures = [f"{top[chosen].mean():.3f} | {loss[chosen].mean():.2f}" for chosen in (unseen >= 0, unseen > LONG)]
        print(f"| `{name}`{', counting the other replays' * counts_others} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
