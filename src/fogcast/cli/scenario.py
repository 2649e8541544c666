"""Commands that inspect scenarios."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import say, show_file, table

scenario_app = typer.Typer(help="Inspect scenarios.", no_args_is_help=True)


@scenario_app.command()
def show(
    scenario: options.ScenarioPath = None,
    board: options.BoardFile = None,
    observer: Annotated[
        str | None, Option("--from", metavar="ROW,COL", help="Draw what can be seen from this hex.")
    ] = None,
    sight: options.SightName = "game",
    png: Annotated[Path | None, Option(help="The picture to write; a temporary file, opened, if left out.")] = None,
    no_open: options.NoOpen = False,
    force: options.Force = False,
) -> None:
    """Describe and draw a scenario, or an AAGWS map."""
    import re
    import tempfile

    from fogcast.render.pictures import save, scenario_figure
    from fogcast.sources import open_scenario

    place = observer and re.fullmatch(r"\W*?(-?\d{1,6})\W+?(-?\d{1,6})\W*", observer)
    if observer and not place:
        raise typer.BadParameter("expected ROW,COL, such as 15,18", param_hint="--from")
    options.check_outputs(force, png)
    found = open_scenario(scenario, board)[0]
    figure = scenario_figure(found, (int(place[1]), int(place[2])) if place else None, sight)
    say(
        f"{found.name}: {found.board.rows} x {found.board.cols} hexes, "
        f"{found.stages} stages ({', '.join(found.turns)}), fingerprint {found.fingerprint}"
    )
    say("Objectives: " + (", ".join(f"{goal.hex} worth {goal.value:g}" for goal in found.objectives) or "none"))
    rows = (
        [p.side, p.name, p.kind, p.start, f"{p.movement:g}", p.strength, p.seen_as, ", ".join(p.carriers)]
        for p in found.pieces
    )
    table(["side", "piece", "kind", "start", "movement", "strength", "seen as", "rides in"], rows, "Pieces")
    path = png or Path(tempfile.mkdtemp(prefix="fogcast-")) / "scenario.png"
    save(figure, path)
    show_file(path, no_open or png is not None)
