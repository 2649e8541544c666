"""Commands that make and inspect datasets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from fogcast.cli import options
from fogcast.cli.printing import print_json, say, table

if TYPE_CHECKING:
    from fogcast.workflows.importing import ImportReport

data_app = typer.Typer(help="Get, import and inspect games.", no_args_is_help=True)
Encoding = Annotated[
    str | None, Option("--encoding", help="The text files' encoding, such as gbk or cp1251; guessed if left out.")
]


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
    out: options.DatasetOut,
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
