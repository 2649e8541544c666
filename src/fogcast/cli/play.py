"""Commands for one game: watching it and predicting it."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import note, print_json, say, show_file, table


def demo(
    out: options.PagePath = None,
    no_open: options.NoOpen = False,
    seed: Annotated[int | None, Option(min=0, help="Play a particular game; a fresh one if left out.")] = None,
    force: options.Force = False,
) -> None:
    """Simulate a game, predict it, and watch it with the fog lifted."""
    from fogcast.cli.results import print_figures
    from fogcast.workflows import viewing

    options.check_outputs(force, out)
    scenario, game, results, path = viewing.demo(out, seed)
    outcome = "It was drawn." if game.winner == "draw" else f"{str(game.winner).capitalize()} won."
    say(f"This game is simulated: two scripted players on {scenario.name} ({game.id}). {outcome}")
    print_figures(
        {each["model"]: each for each in results},
        f"How well each model placed the hidden pieces ({results[0]['targets']} targets)",
    )
    say("\nTop-k is how often the true hex was among the k likeliest. One game is a small sample.")
    show_file(path, no_open)


def view(
    dataset: options.DatasetPath,
    game: options.GameReference,
    model: options.ModelName = None,
    sight: options.SightName = "game",
    history: options.HistoryPath = None,
    out: options.PagePath = None,
    no_open: options.NoOpen = False,
    force: options.Force = False,
) -> None:
    """Write a game's replay as one HTML file, and open it."""
    from fogcast.workflows.predicting import open_game
    from fogcast.workflows.viewing import write_page

    options.check_outputs(force, out)
    opened = open_game(dataset, game, model, history)
    note(opened.note)
    show_file(write_page(opened.scenario, opened.game, opened.model, sight, out, opened.histories), no_open)


def predict(
    dataset: options.DatasetPath,
    game: options.GameReference,
    side: Annotated[options.SideName, Option(case_sensitive=False, help="Whose view.")] = options.SideName.red,
    frame: Annotated[
        int | None, Option(help="From 0, as in the viewer. If left out: the last, or all for --export.")
    ] = None,
    model: options.ModelName = None,
    sight: options.SightName = "game",
    history: options.HistoryPath = None,
    piece: Annotated[str | None, Option(help="Only this enemy piece.")] = None,
    top: Annotated[int, Option(min=1, help="Hexes to list for each piece.")] = 5,
    png: Annotated[Path | None, Option(help="Draw the heat maps here.")] = None,
    strip: Annotated[Path | None, Option(help="Draw one piece's heat maps over time here.")] = None,
    export: Annotated[Path | None, Option(help="Write the table to a .csv or .parquet file.")] = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """List, draw or export where the enemy probably is."""
    from fogcast.workflows import predicting

    options.check_outputs(force, png, strip, export)
    opened = predicting.open_game(dataset, game, model, history)
    note(opened.note)
    seen_from = predicting.Predicting(opened, "red" if side == "red" else "blue", sight, piece)
    (moment,) = seen_from.moments([len(opened.game) - 1 if frame is None else frame])
    if as_json:
        print_json(seen_from.table([moment], top).to_dicts())
    else:
        rows = []
        for name in (name for name in seen_from.names if name in moment.belief):
            belief, truth = moment.belief[name], moment.truth[name]
            likely = "  ".join(f"({row}, {col}) {chance:.1%}" for row, col, chance in belief.top(top))
            rows.append(
                [name, truth, None if belief.seen else belief.rank(truth), "in sight" if belief.seen else likely]
            )
        table(
            ["piece", "true hex", "its rank", "likeliest hexes"], rows, f"{opened.game.id}\n{seen_from.title(moment)}"
        )
    if png:
        seen_from.draw(moment, png)
    if strip:
        seen_from.draw_strip(moment.frame, strip)
    if export:
        every = seen_from.moments(range(len(opened.game))) if frame is None else [moment]
        predicting.export_table(seen_from.table(every, top), export)
    for path in filter(None, (png, strip, export)):
        note(f"Wrote {path}")


COMMANDS = (demo, view, predict)
