"""What knowledge is worth to `search`: python scripts/arena_table.py [GAMES] [WORKERS]

Each cell is a win rate with its 95% interval, then the mean score margin with the half-width of its own.
"""

import sys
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


def main(games: int = 200, workers: int | None = None) -> None:
    print("| | Alder Ford | random scenarios |\n| --- | --- | --- |")
    for red, blue in (("search", "scripted"), ("search", "greedy"), ("greedy", "scripted")):
        cells = [cell(red=red, blue=blue, games=games, workers=workers, random_maps=each) for each in (False, True)]
        print(f"| `{red}` against `{blue}` |", " | ".join(cells), "|", flush=True)
    print("\n| `search` with | `scripted` | `search` with `last-seen` | held-out kinds |\n| --- | --- | --- | --- |")
    opponents: list[dict[str, Any]] = [
        {"blue": "scripted"},
        {"blue": "search", "blue_knows": "last-seen"},
        {"blue": held_out},
    ]
    for knows in KNOWINGS:
        cells = [cell(red="search", red_knows=knows, games=games, workers=workers, **each) for each in opponents]
        print(f"| `{knows}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
