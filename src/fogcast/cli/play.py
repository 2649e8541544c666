"""Commands for players: watching a game, predicting it, and scouting an opponent."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import note, print_json, say, show_file, table

if TYPE_CHECKING:
    from fogcast.workflows.predicting import Moment


def demo(
    out: options.PagePath = None,
    no_open: options.NoOpen = False,
    seed: Annotated[int | None, Option(min=0, help="Play a particular game; a fresh one if left out.")] = None,
    force: options.Force = False,
) -> None:
    """Simulate a game, predict it, and watch it with the fog lifted."""
    from fogcast.cli.results import print_figures
    from fogcast.workflows import demo as demonstration

    options.check_outputs(force, out)
    scenario, game, results, path = demonstration.demo(out, seed)
    outcome = "It was drawn." if game.winner == "draw" else f"{str(game.winner).capitalize()} won."
    say(f"This game is simulated: two scripted players on {scenario.name} ({game.id}). {outcome}")
    print_figures(
        {each["model"]: each for each in results},
        f"How well each model placed the hidden pieces ({results[0]['targets']} targets)",
    )
    say("\nTop-k is how often the true hex was among the k likeliest. One game is a small sample.")
    say("The replays are other simulated games on this map. They are only counted: nothing was trained on them.")
    show_file(path, no_open)


def view(
    dataset: options.DatasetPath,
    game: options.GameReference,
    model: options.ModelName = None,
    sight: options.SightName = "game",
    history: options.HistoryPath = None,
    counted: options.Counted = None,
    trust_code: options.TrustCode = False,
    out: options.PagePath = None,
    no_open: options.NoOpen = False,
    force: options.Force = False,
) -> None:
    """Write a game's replay and review as one HTML file, and open it."""
    from fogcast.workflows.predicting import open_game
    from fogcast.workflows.viewing import write_page

    options.check_outputs(force, out)
    opened = open_game(dataset, game, model, history, counted, trust_code)
    note(opened.warning)
    show_file(write_page(opened, sight, out), no_open)


def _piece_row(moment: "Moment", name: str, top: int) -> list[object]:
    from fogcast.render.names import percent, place_name

    scenario, piece, truth = moment.belief.scenario, moment.belief[name], moment.truth[name]
    true_place = place_name(scenario, scenario.board.flat(truth)) if truth else "off the map"
    if piece.seen:
        return [name, true_place, None, "in sight"]
    likely = [f"{place_name(scenario, hex)} {percent(piece.flat[hex])}" for hex in piece.best(top)]
    if piece.alive < 1:
        likely.append(f"if it is in play ({percent(piece.alive) if piece.alive else 'not yet'})")
    return [name, true_place, truth and piece.rank(truth), "  ".join(likely)]


def predict(
    dataset: options.DatasetPath,
    game: options.GameReference,
    side: Annotated[options.SideName, Option(case_sensitive=False, help="Whose view.")] = options.SideName.red,
    frame: Annotated[
        int | None, Option(help="From 0, as in the viewer's Truth. If left out: the last, or all for --export.")
    ] = None,
    model: options.ModelName = None,
    sight: options.SightName = "game",
    history: options.HistoryPath = None,
    counted: options.Counted = None,
    trust_code: options.TrustCode = False,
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
    opened = predicting.open_game(dataset, game, model, history, counted, trust_code)
    note(opened.warning)
    seen_from = predicting.Predicting(opened, "red" if side == "red" else "blue", sight, piece)
    (moment,) = seen_from.moments([len(opened.game) - 1 if frame is None else frame])
    if as_json:
        print_json(seen_from.table([moment], top).to_dicts())
    else:
        rows = [_piece_row(moment, name, top) for name in moment.truth]
        title = f"{opened.game.id}\n{seen_from.title(moment)}"
        table(["piece", "true hex", "its rank", "likeliest hexes"], rows, title)
    if png:
        seen_from.draw(moment, png)
    if strip:
        seen_from.draw_strip(moment.frame, strip)
    if export:
        every = seen_from.moments(range(len(opened.game))) if frame is None else [moment]
        predicting.export_table(seen_from.table(every, top), export)
    for path in filter(None, (png, strip, export)):
        note(f"Wrote {path}")


def scout(
    dataset: options.DatasetPath,
    player: Annotated[str, Option(help="A name from `data games`.")],
    out: options.PagePath = None,
    no_open: options.NoOpen = False,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Report a player's record, openings, favourite posts and habits, as one HTML file."""
    from fogcast.dataset import Dataset
    from fogcast.render.scout import scout_page
    from fogcast.workflows.scouting import scouting_report
    from fogcast.workflows.viewing import save_page

    options.check_outputs(force, out)
    games = Dataset(dataset)
    report = scouting_report(games, player)
    if as_json:
        print_json(report)
    else:
        for side, its in report["sides"].items():
            say(f"{report['player']} as {side}: {its['summary']} {its['caution'] or ''}".rstrip())
    if out or not as_json:
        path = save_page(scout_page(games.scenario, report), out, "scout.html")
        if not as_json:
            show_file(path, no_open)


COMMANDS = (demo, view, predict, scout)
