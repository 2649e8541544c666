"""The command line and the page, at the usual size."""

from benchmarks.bench import Bench, row, timed
from benchmarks.viewer import page_cost


def run(bench: Bench) -> None:
    games, model, out = bench.games, ("--model", bench.model), bench.folder
    costs = {
        "`--help`": timed("--help"),
        "`data info`": timed("data", "info", games),
        "`data import`, 462 games" if bench.data else "`simulate`, 462 games": bench.making,
        "`evaluate`, test games": timed("evaluate", games, *model),
        "`predict`": timed("predict", games, "--game", 7, "--frame", 80, *model),
        "`predict --png`": timed("predict", games, "--game", 7, "--frame", 80, *model, "--png", out / "p.png"),
        "`view`": timed("view", games, "--game", 7, *model, "--out", out / "v.html", "--no-open"),
        "`demo`": timed("demo", "--no-open", "--out", out / "demo.html"),
        "`simulate`, 200 games on one core": timed(
            "simulate", games, "--games", 200, "--workers", 1, "--out", out / "s"
        ),
    }
    if bench.data:
        costs["`data import`, 5 Miaosuan replays"] = timed(
            "data", "import", bench.data / "miaosuan", "--out", out / "m"
        )
    row("command", "time, peak memory", header=True)
    for name, cost in costs.items():
        row(name, cost)
    print(f"\nThe page: {page_cost(out / 'v.html')}")
