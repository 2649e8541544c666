"""What a belief's questions cost, beside an update that runs the network: python -m benchmarks.answers DATASET"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable

import numpy as np

import fogcast
from benchmarks.bench import row
from fogcast.game import SIDES, Observation, Side, observe, other

GAMES = 8
UPDATE = "an update that runs the network"
QUESTIONS: dict[str, Callable[[fogcast.Tracker, str], object]] = {
    "`exposure`": lambda tracker, piece: tracker.belief.exposure(piece),
    "`danger`": lambda tracker, piece: tracker.belief.danger(piece),
    "`targets`": lambda tracker, piece: tracker.belief.targets(5),
    "`targets`, radius 2": lambda tracker, piece: tracker.belief.targets(5, radius=2),
    "`scouting`": lambda tracker, piece: tracker.belief.scouting(piece, 5),
    "`route`": lambda tracker, piece: tracker.belief.route(piece, tracker.scenario.objectives[0].hex),
    "`sample`, 100 worlds": lambda tracker, piece: tracker.belief.sample(100, seed=0),
    "`win_chance`": lambda tracker, piece: tracker.win_chance(),
    "`next_actions`": lambda tracker, piece: tracker.next_actions(3),
}


def time_a_view(tracker: fogcast.Tracker, side: Side, observations: list[Observation], times: dict) -> None:
    """At the first observation after each of the enemy's moves. Each question gets a belief that is new."""
    tracker, stage = tracker.new_game(side), 1
    for observation in observations:
        start = time.perf_counter()
        tracker.update(observation)
        if observation.stage > stage and tracker.scenario.moves(other(side), stage) and observation.own:
            times[UPDATE].append(time.perf_counter() - start)
            for name, ask in QUESTIONS.items():
                asked = tracker.copy()
                asked.update(observation)
                start = time.perf_counter()
                ask(asked, next(iter(observation.own)))
                times[name].append(time.perf_counter() - start)
        stage = observation.stage


def main(folder: str) -> None:
    dataset = fogcast.Dataset(folder)
    tracker = fogcast.Tracker(dataset)
    games = [dataset.game(each) for each in dataset.ids("val")[:GAMES]]
    views = [(side, observe(dataset.scenario, game, side).observations) for game in games for side in SIDES]
    for _ in ("to warm the caches", "to be timed"):
        times: dict[str, list[float]] = defaultdict(list)
        for side, observations in views:
            time_a_view(tracker, side, observations, times)
    row("what", "median", "99th percentile", "median, in updates", header=True)
    for name, seconds in times.items():
        median, slow = 1e3 * np.percentile(seconds, [50, 99])
        row(name, f"{median:.2f} ms", f"{slow:.2f} ms", f"{median / 1e3 / np.median(times[UPDATE]):.2f}")


if __name__ == "__main__":
    main(sys.argv[1])
