"""Print, as JSON, the seconds of each tracker update on a dataset's test games: python updates.py DATASET MODEL GAMES

It uses only what release 0.1.0 documents, so that any release can run it.
"""

import itertools
import json
import sys
import time

from fogcast import Dataset, Tracker, observe


def main(path: str, model: str, games: str) -> None:
    """The tracker has a scenario of its own, so its caches start cold. Each update includes every piece's top 10."""
    template, dataset, seconds = Tracker(path, model=model), Dataset(path), []
    for game in itertools.islice(dataset.games("test"), int(games)):
        for side in ("red", "blue"):
            tracker = template.new_game(side)
            for observation in observe(dataset.scenario, game, side).observations:
                start = time.perf_counter()
                for piece in tracker.update(observation).values():
                    piece.top(10)
                seconds.append(time.perf_counter() - start)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
