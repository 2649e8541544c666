"""Commands that make and inspect datasets and scenarios."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from fogcast.cli import options
from fogcast.cli.printing import note, print_json, say, table

if TYPE_CHECKING:
    from fogcast.workflows.importing import ImportReport

data_app = typer.Typer(help="Get, import and inspect games.", no_args_is_help=True)
scenario_app = typer.Typer(help="Inspect scenarios.", no_args_is_help=True)
Out = Annotated[Path, Option("--out", help="The dataset's folder.")]


def _print_import(report: "ImportReport", out: Path) -> None:
    written = report.written
    say(f"Imported {written.added} game{'s' * (written.added != 1)} from {report.format} into {out}")
    if written.doubles:
        say(f"{written.doubles} were there already.")
    if written.unlisted:
        say(f"{written.unlisted} were not in the split file, and were dealt by the seeded split.")
    for title, counts in (("Read and mended", report.mended), ("Dropped by the filters", report.dropped)):
        if counts:
            say("\n".join([f"{title}:", *(f"  {count:>6}  {what}" for what, count in counts.most_common())]))
    for title, lines in (("Gaps between the files", report.gaps), (f"Skipped {len(report.skipped)}", report.skipped)):
        if lines:
            say("\n  ".join([f"{title}:", *lines]))


@data_app.command()
def get(
    name: Annotated[str, Argument(help="aagws")],
    source: Annotated[
        str | None, Option("--from", metavar="GIT_URL", help="A mirror of the authors' repository.")
    ] = None,
) -> None:
    """Download the published games into your data folder."""
    from fogcast.errors import unknown
    from fogcast.workflows.download import REPOSITORY, get_aagws

    if name != "aagws":
        raise unknown("dataset", name, ["aagws"])
    out, report = get_aagws(source or REPOSITORY)
    if report:
        _print_import(report, out)
    say(f"The name `aagws` now works wherever a dataset does. It is in {out}")


@data_app.command("import")
def import_(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="AAGWS feature files or tables, Miaosuan zips, or CSVs of positions."),
    ],
    out: Out,
    board: options.BoardFile = None,
    scenario: Annotated[
        Path | None, Option(help="For a CSV of positions, a scenario file or a dataset; or Miaosuan's JSON.")
    ] = None,
    split: Annotated[Path | None, Option(help='A JSON file: {"train": [ids], "val": [ids], "test": [ids]}.')] = None,
    append: options.Append = False,
    seed: options.Seed = 0,
    min_stages: Annotated[int | None, Option(min=0, help="Raw tables: least stages played (10).")] = None,
    min_actions: Annotated[
        int | None, Option(min=0, help="Raw tables: least actions in each side's first stage (15).")
    ] = None,
    min_losses: Annotated[float | None, Option(min=0, help="Raw tables: least points lost by each side (10).")] = None,
) -> None:
    """Turn outside files into a dataset; the format is told from the files."""
    from fogcast.dataset import read_split_file
    from fogcast.formats.aagws.raw import Filters
    from fogcast.workflows.importing import import_games

    splits = read_split_file(split) if split else None
    _print_import(
        import_games(paths, out, board, scenario, splits, append, seed, Filters(min_stages, min_actions, min_losses)),
        out,
    )


@data_app.command()
def info(dataset: options.DatasetPath, as_json: options.AsJson = False) -> None:
    """Count what a dataset holds."""
    from fogcast.dataset import Dataset

    facts = Dataset(dataset).info()
    if as_json:
        print_json(facts)
        return
    for key, value in facts.items():
        parts = [f"{name} {count}" for name, count in value.items()] if isinstance(value, dict) else value
        say(f"{key.replace('_', ' '):16}{', '.join(parts) if isinstance(parts, list) else parts}")


@data_app.command()
def games(dataset: options.DatasetPath, as_json: options.AsJson = False) -> None:
    """List a dataset's games."""
    from fogcast.dataset import Dataset

    columns = {
        "id": "id",
        "date": "started",
        "red": "red_player",
        "blue": "blue_player",
        "winner": "winner",
        "split": "split",
        "frames": "frames",
    }
    rows = [
        {"index": index} | {name: row[key] for name, key in columns.items()}
        for index, row in enumerate(Dataset(dataset).index.values())
    ]
    if as_json:
        print_json(rows)
    else:
        table(["index", *columns], (list(row.values()) for row in rows))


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

    from fogcast.cli.play import show_file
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


def simulate(
    out: Out,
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
