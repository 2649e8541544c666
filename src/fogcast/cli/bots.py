"""Commands for bots."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import print_json, say


def engine(
    scenario: Annotated[str | None, Option(help=options.SCENARIO_HELP)] = None,
    board: options.BoardFile = None,
    model: options.ModelName = None,
    sight: options.SightName = "game",
    history: options.HistoryPath = None,
    counted: options.Counted = None,
    trust_code: options.TrustCode = False,
    memory: Annotated[int, Option(min=1, help="Megabytes that open games may take; past it, `new` is refused.")] = 2048,
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema of requests, and stop.")] = False,
) -> None:
    """Answer JSON requests, one a line, on standard input and output."""
    from contextlib import redirect_stdout

    from fogcast.engine import protocol
    from fogcast.engine.server import Engine
    from fogcast.sources import open_scenario
    from fogcast.tracker import Tracker

    if schema:
        print_json(protocol.request_schema())
        return
    replies = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # a plugged-in model's prints must not pass for replies
        found, dataset = open_scenario(scenario, board)
        template = Tracker(
            found, model=model, sight=sight, history=history, counted=counted, replays=dataset, trust_code=trust_code
        )
        Engine(template, memory).serve(sys.stdin.buffer, replies)


def bundle(
    out: Annotated[Path, Option(help="The folder to write, such as ai/fogcast.")],
    replays: Annotated[
        list[str] | None, Option(metavar="DATASET", help="Count these games for their scenario; may be repeated.")
    ] = None,
    model: Annotated[str | None, Option(help="belief, general, rules, or a run of belief. Default: belief.")] = None,
    force: Annotated[bool, Option("--force", help="Replace an earlier bundle.")] = False,
) -> None:
    """Write the tracker and its model as a package for an uploaded bot, which needs only NumPy and SciPy."""
    from fogcast.workflows.bundling import write_bundle

    written = write_bundle(out, replays or (), model, force)
    for scenario in written.scenarios:
        games = f"{scenario.games} game{'s' * (scenario.games != 1)}"
        say(f"Counted {games} of {scenario.name} from {', '.join(scenario.datasets)}.")
    say(f"Wrote {out} ({written.size / 2**20:.1f} MB). In your bot: from .{out.resolve().name} import Tracker")


COMMANDS = (engine, bundle)
