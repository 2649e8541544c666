"""Commands that play simulated games."""

from typing import Annotated

from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import note, say


def simulate(
    out: options.DatasetOut,
    scenario: options.ScenarioPath = None,
    games: Annotated[int, Option(min=1, help="How many to play.")] = 100,
    seed: options.Seed = 0,
    workers: Annotated[int | None, Option(min=1, help="Processes; all cores if left out.")] = None,
    board: options.BoardFile = None,
    append: options.Append = False,
) -> None:
    """Play games between scripted players into a dataset."""
    from fogcast import simulator
    from fogcast.dataset import write_dataset
    from fogcast.progress import track
    from fogcast.sources import open_scenario

    found = open_scenario(scenario, board)[0]
    played = track(simulator.simulate(found, games, seed, workers), "Simulating", games)
    written = write_dataset(out, found, played, "simulator", seed=seed, append=append)
    say(f"Wrote {written.added} simulated games of {found.name} to {out}")
    if repeated := written.doubles + len(written.clashes):
        note(f"{repeated} were left out, since the dataset has games of that seed and number; pass another --seed.")


COMMANDS = (simulate,)
