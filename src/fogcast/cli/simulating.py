"""Commands that play simulated games."""

from typing import Annotated

from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import note, print_json, say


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


PLAYER_HELP = "scripted, greedy, search, a kind of scripted player, or module:name."
KNOWS_HELP = "What that bot knows: seen, last-seen, belief, or truth, which is cheating."


def arena(
    scenario: options.ScenarioPath = None,
    red: Annotated[str, Option(metavar="PLAYER", help=PLAYER_HELP)] = "search",
    blue: Annotated[str, Option(metavar="PLAYER", help="Its opponent; the two take each colour in turn.")] = "scripted",
    games: Annotated[int, Option(min=1, help="How many to play.")] = 100,
    red_knows: Annotated[str, Option(help=KNOWS_HELP)] = "belief",
    blue_knows: Annotated[str, Option(help=KNOWS_HELP)] = "belief",
    random_maps: Annotated[bool, Option("--random-maps", help="Play each pair on a random scenario.")] = False,
    model: options.ModelName = None,
    counted: options.Counted = None,
    trust_code: options.TrustCode = False,
    seed: options.Seed = 0,
    workers: Annotated[int | None, Option(min=1, help="Processes; all cores if left out.")] = None,
    board: options.BoardFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Play two players against each other, from both sides, and say which is stronger."""
    from dataclasses import asdict

    from fogcast import simulator
    from fogcast.progress import track
    from fogcast.sources import open_scenario

    result = simulator.arena(
        open_scenario(scenario, board)[0] if board else scenario,
        red,
        blue,
        games,
        seed=seed,
        red_knows=red_knows,
        blue_knows=blue_knows,
        random_maps=random_maps,
        model=model,
        counted=counted,
        trust_code=trust_code,
        workers=workers,
        progress=lambda margins: track(margins, "Playing", games),
    )
    if as_json:
        players = {"red": red, "blue": blue, "red_knows": red_knows, "blue_knows": blue_knows}
        print_json({**players, "cheating": "truth" in (red_knows, blue_knows), **asdict(result)})
        return
    tally = f"won {result.won}, drew {result.drawn}, lost {result.lost}"
    say(f"{_label(red, red_knows)} against {_label(blue, blue_knows)}: {tally}")
    say("win rate {:.3f}, 95% interval {:.3f} to {:.3f}".format(result.win_rate, *result.win_rate_interval))
    interval = ", 95% interval {:+.1f} to {:+.1f}".format(*result.margin_interval) if result.margin_interval else ""
    say(f"mean score margin {result.margin:+.1f}{interval}")


def _label(player: str, knows: str) -> str:
    return player + {"belief": "", "truth": " with the truth (cheating)"}.get(knows, f" with {knows}")


COMMANDS = (simulate, arena)
