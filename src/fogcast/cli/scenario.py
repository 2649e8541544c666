"""Commands that inspect scenarios."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import say, show_file, table

if TYPE_CHECKING:
    from fogcast.board import Hex
    from fogcast.game import Piece, Scenario

MOST_STARTS = 3  # of a zone, in the table of pieces
scenario_app = typer.Typer(help="Inspect scenarios.", no_args_is_help=True)


@scenario_app.command()
def show(
    scenario: options.ScenarioPath = None,
    board: options.BoardFile = None,
    observer: Annotated[
        str | None,
        Option("--from", metavar="ROW,COL", help="Draw what can be seen from this hex; or give its printed number."),
    ] = None,
    sight: options.SightName = "game",
    png: Annotated[Path | None, Option(help="The picture to write; a temporary file, opened, if left out.")] = None,
    no_open: options.NoOpen = False,
    force: options.Force = False,
) -> None:
    """Describe and draw a scenario, or an AAGWS map."""
    import tempfile

    from fogcast.render.pictures import save, scenario_figure
    from fogcast.sources import open_scenario

    options.check_outputs(force, png)
    found = open_scenario(scenario, board)[0]
    figure = scenario_figure(found, _observer(found, observer) if observer else None, sight)
    _describe(found)
    path = png or Path(tempfile.mkdtemp(prefix="fogcast-")) / "scenario.png"
    save(figure, path)
    show_file(path, no_open or png is not None)


def _observer(scenario: "Scenario", text: str) -> "Hex":
    import re

    if scenario.numbering and text.isdecimal():
        return scenario.hex_of(text, "--from")
    if place := re.fullmatch(r"\W*?(-?\d{1,6})\W+?(-?\d{1,6})\W*", text):
        return scenario.hex_of((int(place[1]), int(place[2])), "--from")
    raise typer.BadParameter("expected ROW,COL, such as 15,18", param_hint="--from")


def _describe(scenario: "Scenario") -> None:
    from fogcast.board import TERRAINS

    board = scenario.board
    say(
        f"{scenario.name}: {board.rows} x {board.cols} hexes, "
        f"{scenario.stages} stages ({', '.join(scenario.turns)}), fingerprint {scenario.fingerprint}"
    )
    ragged = "" if board.exists.all() else f"; it has {board.exists.sum()} hexes"
    say(f"Layout: {board.layout}, {'flat' if board.flat_topped else 'pointy'}-topped{ragged}")
    goals = [f"{_place(scenario, goal.hex)} worth {goal.value:g}" for goal in scenario.objectives]
    say("Objectives: " + (", ".join(goals) or "none"))
    if scenario.stacking:
        say(f"Stacking: {scenario.stacking} of a side's pieces on a hex")
    if len(board.terrains) > len(TERRAINS):
        table(["terrain", "hexes", "vehicle pays", "foot", "air", "cover"], _terrain_rows(scenario), "Terrain")
    header = ["side", "piece", "kind", "start", "movement", "strength", "seen as", "rides in"]
    table(header, (_piece_row(scenario, piece) for piece in scenario.pieces), "Pieces")


def _terrain_rows(scenario: "Scenario") -> list[list[object]]:
    from fogcast.board import TRAVELS

    board, rows = scenario.board, []
    for name in board.terrains:
        hexes = board.has(name)
        if hexes.any():
            # A road is cheaper than the ground under it, so look beside one.
            sample = (hexes & ~board.road if (hexes & ~board.road).any() else hexes).argmax()
            costs = [f"{board.entry_cost(travel)[sample]:g}".replace("inf", "closed") for travel in TRAVELS]
            rows.append([name, hexes.sum(), *costs, "yes" if board.cover[sample] else "no"])
    return rows


def _piece_row(scenario: "Scenario", piece: "Piece") -> list[object]:
    start = " ".join(_place(scenario, place) for place in piece.starts[:MOST_STARTS])
    if len(piece.starts) > MOST_STARTS:
        start += f" and {len(piece.starts) - MOST_STARTS} more"
    if piece.arrives > 1:
        start += f" in stage {piece.arrives}"
    start = start.strip() if piece.listed else "joined in a game"
    rides_in = ", ".join(piece.carriers)
    return [piece.side, piece.name, piece.kind, start, f"{piece.movement:g}", piece.strength, piece.seen_as, rides_in]


def _place(scenario: "Scenario", place: "Hex") -> str:
    from fogcast.render.names import place_name

    return place_name(scenario, scenario.board.flat(place))
