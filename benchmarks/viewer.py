"""What a page costs to write, to send and to step through: `python -m benchmarks.viewer [DATASET]`.

DATASET adds one of its games, and a scouting report. `--large` adds a game of 400 pieces, which is slow to simulate.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.bench import row, timed, write_scenario
from fogcast import Dataset

STEP = """async () => {
  const times = [];
  const { last } = fogcast.course;
  for (let step = 0; step < 120; step++) {
    const start = performance.now();
    await fogcast.goTo((Math.floor(last / 3) + step) % last);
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
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(path.as_uri())
        page.wait_for_function("() => window.fogcast?.scene")
        return f"{size}, {statistics.median(page.evaluate(STEP)):.0f} ms a step"


def measure(name: str, games: Path, game: int, folder: Path) -> None:
    page, picture = folder / "page.html", folder / "belief.png"
    view = timed("view", games, "--game", game, "--out", page, "--no-open", "--force")
    row(name, view, page_cost(page), timed("predict", games, "--game", game, "--png", picture, "--force"))


def main(arguments: list[str]) -> None:
    datasets = [Path(argument) for argument in arguments if argument != "--large"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        row("game", "`view`", "page", "`predict --png`", header=True)
        for games in datasets:
            measure(f"game 7 of {games.name}", games, 7, folder)
        for pieces in (30, 200) if "--large" in arguments else (30,):
            scenario, games = write_scenario(folder / "map.toml", 120, 120, pieces), folder / f"games{pieces}"
            timed("simulate", scenario, "--games", 1, "--seed", 20, "--out", games)
            measure(f"120 x 120, {pieces} a side", games, 0, folder)
        for games in datasets:
            player = next(entry["red_player"] for entry in Dataset(games).index.values() if entry["red_player"])
            cost = timed("scout", games, "--player", player, "--out", folder / "scout.html", "--no-open", "--force")
            print(f"\n`scout` on {games.name}: {cost}")


if __name__ == "__main__":
    main(sys.argv[1:])
