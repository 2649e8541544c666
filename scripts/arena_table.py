"""What knowledge is worth to `search`: python scripts/arena_table.py GAMES [KNOWLEDGE ...]

Each cell is a win rate with its 95% interval, then the mean score margin with the half-width of its own.
"""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from fogcast.game import Scenario, Side
from fogcast.simulator import Player, Scripted, arena
from fogcast.simulator.bots.knowledge import KNOWINGS
from fogcast.simulator.styles import HELD_OUT_KINDS, STYLES


def held_out(scenario: Scenario, side: Side, seed: int) -> Player:
    """The kinds of player that no shipped model has met, in turn."""
    return Scripted(scenario, side, seed % STYLES, seed, HELD_OUT_KINDS[seed % len(HELD_OUT_KINDS)])


def cell(**settings: Any) -> str:
    result = arena(**settings)
    low, high = result.win_rate_interval
    spread = result.margin_interval[1] - result.margin if result.margin_interval else float("nan")
    return f"{result.win_rate:.2f} ({low:.2f} to {high:.2f}), {result.margin:+.0f} ± {spread:.0f}"


def main(games: int, knowings: Sequence[str]) -> None:
    print("| `search` with | `scripted` | `search` with `last-seen` | held-out kinds |\n| --- | --- | --- | --- |")
    for knows in knowings:
        against = partial(cell, red="search", red_knows=knows, games=games)
        itself = "even" if knows == "last-seen" else against(blue="search", blue_knows="last-seen")
        print(f"| `{knows}` | {against(blue='scripted')} | {itself} | {against(blue=held_out)} |", flush=True)
    if "belief" in knowings:
        print("\n| `search` with `belief`, against | win rate, margin |\n| --- | --- |")
        for blue, random_maps in (("greedy", False), ("greedy", True), ("scripted", True)):
            figures = cell(red="search", blue=blue, games=games, random_maps=random_maps)
            print(f"| `{blue}`, on {'random scenarios' if random_maps else 'Alder Ford'} | {figures} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:] or KNOWINGS)
