"""Time every feature through every interface. Run it from the project's root, with nothing else running.

With --data, the folder of real games, it uses those; without, simulated games of the same size. Linux or macOS.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import commands, live, scale, training
from benchmarks.bench import Bench

SECTIONS = {
    "live": live.speed,
    "engine-memory": live.memory,
    "commands": commands.run,
    "scale": scale.run,
    "many-games": scale.many_games,
    "training": training.run,
    "paper-steps": training.paper_steps,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds aagws/, aagws-split.json and miaosuan/")
    parser.add_argument("--only", choices=SECTIONS, action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.data)
        for name in arguments.only or SECTIONS:
            print(f"\n## {name}\n", flush=True)
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
