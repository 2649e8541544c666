"""Commands that make and inspect datasets."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fogcast.cli import options
from fogcast.cli.printing import note, print_json, say, table

data_app = typer.Typer(help="Get, import, inspect and split games.", no_args_is_help=True)
SPLIT_HELP = 'For AAGWS, benchmark or authors; or a JSON file: {"train": [ids], "val": [ids], "test": [ids]}.'
LISTED = {"id": "id", "date": "started", "red": "red_player", "blue": "blue_player"}  # heading -> the table's column
LISTED |= {name: name for name in ("winner", "split", "frames")}
WHY_SPARE = {"player": "their players are in different splits, or are not named", "date": "they have no date"}
Encoding = Annotated[
    str | None, Option("--encoding", help="The text files' encoding, such as gbk or cp1251; guessed if left out.")
]


@data_app.command()
def get(
    name: Annotated[str, Argument(help="aagws")],
    source: Annotated[
        str | None, Option("--from", metavar="GIT_URL", help="A mirror of the authors' repository.")
    ] = None,
    split: Annotated[str, Option(help=SPLIT_HELP)] = "benchmark",
) -> None:
    """Download the published games into your data folder."""
    from fogcast.dataset import Dataset, split_dataset
    from fogcast.errors import unknown
    from fogcast.workflows.download import REPOSITORY, get_aagws

    if name != "aagws":
        raise unknown("dataset", name, ["aagws"])
    out, report = get_aagws(source or REPOSITORY, split)
    if report:
        say("\n".join(report.lines(out)))
    elif split_dataset(out, use=split).splits != {game: row["split"] for game, row in Dataset(out).index.items()}:
        say(f"It was there, and keeps its split. To change that: fogcast data split aagws --use {split} --in-place")
    say(f"The name `aagws` now works wherever a dataset does. It is in {out}")


@data_app.command("import")
def import_(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="AAGWS feature files or tables, Miaosuan zips, or CSVs of positions."),
    ],
    out: options.DatasetOut,
    board: options.BoardFile = None,
    scenario: Annotated[
        Path | None, Option(help="For a CSV of positions, a scenario file or a dataset; or Miaosuan's JSON.")
    ] = None,
    split: Annotated[str | None, Option(help=SPLIT_HELP)] = None,
    encoding: Encoding = None,
    append: options.Append = False,
    seed: options.Seed = 0,
    min_stages: Annotated[int | None, Option(min=0, help="Raw tables: least stages played (10).")] = None,
    min_actions: Annotated[
        int | None, Option(min=0, help="Raw tables: least actions in each side's first stage (15).")
    ] = None,
    min_losses: Annotated[float | None, Option(min=0, help="Raw tables: least points lost by each side (10).")] = None,
) -> None:
    """Turn outside files into a dataset; the format is told from the files."""
    from fogcast.dataset import load_split
    from fogcast.files import decoding
    from fogcast.formats.aagws.raw import Filters
    from fogcast.workflows.importing import import_games

    with decoding(encoding) as encodings:
        splits = load_split(split) if split else None
    filters = Filters(min_stages, min_actions, min_losses)
    report = import_games(paths, out, board, scenario, splits, append, seed, filters, encoding)
    report.notes += encodings
    say("\n".join(report.lines(out)))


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
def games(
    dataset: options.DatasetPath,
    player: Annotated[str | None, Option(help="Only the games that this player played.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List a dataset's games."""
    from fogcast.dataset import Dataset

    found = Dataset(dataset)
    wanted = set(found.ids() if player is None else found.played_by(player))
    rows = []
    for index, row in enumerate(found.index.values()):  # the index is the dataset's, so that `--game` takes it
        if row["id"] in wanted:
            rows.append({"index": index} | {name: row[key] for name, key in LISTED.items()})
    if as_json:
        print_json(rows)
    else:
        table(["index", *LISTED], (list(row.values()) for row in rows))


@data_app.command()
def split(
    dataset: options.DatasetPath,
    by: Annotated[
        str | None, Option(help="player: none is in two splits. date: the latest games test. winner.")
    ] = None,
    use: Annotated[str | None, Option(metavar="SPLIT", help=SPLIT_HELP)] = None,
    out: Annotated[Path | None, Option(help="The folder for a copy with the new split.")] = None,
    in_place: Annotated[bool, Option("--in-place", help="Change the dataset itself.")] = False,
    val: Annotated[float, Option(min=0, max=1, help="The share of games that validate.")] = 0.1,
    test: Annotated[float, Option(min=0, max=1, help="The share of games that test.")] = 0.15,
    seed: options.Seed = 0,
    as_json: Annotated[bool, Option("--json", help="Print the split alone, as a file for --use or --split.")] = False,
) -> None:
    """Split a dataset anew. Without --out or --in-place, only show what that would give."""
    from fogcast.dataset import split_dataset
    from fogcast.dataset.splits import split_sizes
    from fogcast.workflows.importing import unmatched_note

    dealt = split_dataset(dataset, by, use=use, out=out, in_place=in_place, val=val, test=test, seed=seed)
    sizes = split_sizes(dealt.splits.values())
    note(unmatched_note(dealt.unmatched))
    if as_json:
        print_json({name: [game for game, its in dealt.splits.items() if its == name] for name in sizes})
        return
    say(", ".join(f"{name} {size}" for name, size in sizes.items()))
    if "spare" in sizes:
        say(f"Spare games are in no split: {WHY_SPARE.get(by or '', 'the split does not name them')}.")
    if out or in_place:
        say(f"Wrote {out or dataset}. A model that was trained on the old split may have learnt the new test games.")
    else:
        say("Nothing was changed. Pass --out FOLDER for a copy with this split, or --in-place.")
