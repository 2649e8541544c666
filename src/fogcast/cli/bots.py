"""Commands for bots."""

import sys
from typing import Annotated

from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import print_json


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


COMMANDS = (engine,)
