"""The simulator on Alder Ford, on one core: python -m benchmarks.simulator [PYTHON]

PYTHON is an interpreter with release 0.1.0, to compare with. Each figure is for a fresh process, whose caches are cold.
"""

import subprocess
import sys

from benchmarks.bench import row
from benchmarks.live import Release

PROGRAM = """
import time, scipy.sparse.csgraph, fogcast, fogcast.simulator as simulator
scenario = fogcast.load_scenario()
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""
SIMULATE, ROLL_OUT = (
    "list(simulator.simulate(scenario, {}, workers=1))",
    "simulator.State.start(scenario, range({})).rollout()",
)
GAMES, ROLLOUTS = 400, 4000
SEARCH = """
orders = []
class Timed(simulator.Search):
    def order(self, observation, piece):
        start = time.perf_counter()
        order = super().order(observation, piece)
        orders.append(time.perf_counter() - start)
        return order
simulator.arena(scenario, Timed, "greedy", 4, workers=1)
start = time.perf_counter() - sum(orders) / len(orders)
"""


def seconds(work: str, python: str = sys.executable) -> float:
    environment = Release(python, "belief").environment
    return float(subprocess.check_output([python, "-c", PROGRAM.format(work=work)], env=environment))


def main(old: str | None = None) -> None:
    rates = {
        f"`simulate`, {GAMES} games": GAMES / seconds(SIMULATE.format(GAMES)),
        f"`rollout`, {ROLLOUTS} whole games": ROLLOUTS / seconds(ROLL_OUT.format(ROLLOUTS)),
    }
    baseline = GAMES / seconds(SIMULATE.format(GAMES), old) if old else None
    row("", "games a second", "against `simulate` in 0.1.0", header=True)
    for name, rate in rates.items():
        row(name, f"{rate:.0f}", f"{rate / baseline:.1f} times its {baseline:.0f}" if baseline else "")
    print(f"\n`search`: {1e3 * seconds(SEARCH):.1f} ms an order")


if __name__ == "__main__":
    main(*sys.argv[1:])
