"""The command line and the page, at the usual size."""

import shutil
import statistics
from pathlib import Path

from benchmarks.bench import Bench, row, timed

STEP = """async () => {
  const times = [];
  for (let step = 0; step < 120; step++) {
    const start = performance.now();
    fogcast.state.frame = (Math.floor(fogcast.replay.last / 3) + step) % fogcast.replay.last;
    await fogcast.draw();
    document.getElementById("play").getContext("2d").getImageData(0, 0, 1, 1); // wait for the pixels
    times.push(performance.now() - start);
  }
  return times;
}"""


def page_cost(path: Path) -> str:
    """Its size, and the median time of a step in Chromium."""
    size, chromium = f"{path.stat().st_size / 1e6:.1f} MB", shutil.which("chromium")
    if not chromium:
        return f"{size}; no Chromium to step it in"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking", "--disable-component-update"]
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(path.as_uri())
        page.wait_for_function("() => window.fogcast?.map.x")
        return f"{size}, {statistics.median(page.evaluate(STEP)):.0f} ms a step"


def run(bench: Bench) -> None:
    games, model, out, baseline = bench.games, ("--model", bench.model), bench.folder, bench.baseline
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
    row("command", "time, peak memory", "in CNN-GRU passes", header=True)
    for name, cost in costs.items():
        row(name, cost, f"{cost.seconds / baseline:.0f}")
    print(f"\nThe page: {page_cost(out / 'v.html')}")
