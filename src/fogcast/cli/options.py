"""Arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


class SideName(StrEnum):
    red = "red"
    blue = "blue"


SCENARIO_HELP = "A dataset or a scenario file; the built-in scenario if left out."
DatasetPath = Annotated[str, Argument(metavar="DATASET", help="A dataset's folder, or `aagws` after `data get`.")]
ScenarioPath = Annotated[str | None, Argument(metavar="[SCENARIO]", help=SCENARIO_HELP)]
BoardFile = Annotated[Path | None, Option("--board", help="The map: AAGWS's CSV or Miaosuan's basic.json.")]
GameReference = Annotated[str, Option("--game", help="An id, an index from `data games`, or an id's prefix.")]
ModelName = Annotated[str | None, Option("--model", help="A name, a run or module:name. Default: belief.")]
DatasetOut = Annotated[Path, Option("--out", help="The dataset's folder.")]
Counted = Annotated[
    int | None, Option("--counted", min=0, help="Count only this many of the dataset's games; 0 for none.")
]
TrustCode = Annotated[bool, Option("--trust-code", help="Let a saved model import the module that its manifest names.")]
SightName = Annotated[str, Option("--sight", help="game, or published where the dataset has it.")]
HistoryPath = Annotated[str | None, Option("--history", help="A dataset with the opponent's earlier games.")]
PagePath = Annotated[Path | None, Option("--out", help="The page to write; a temporary file if left out.")]
NoOpen = Annotated[bool, Option("--no-open", help="Do not open a browser.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON alone.")]
Force = Annotated[bool, Option("--force", help="Overwrite an existing file.")]
Seed = Annotated[int, Option("--seed", min=0, help="Makes the result repeatable.")]
Append = Annotated[bool, Option("--append", help="Add to an existing dataset; no game is doubled.")]
Preset = Annotated[str, Option("--preset", help="quick, or paper for the published sizes and settings.")]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting; may be repeated.")]


def parsed_changes(pairs: list[str] | None) -> dict[str, object]:
    """Values are JSON where they can be, and text otherwise."""
    import json

    changes: dict[str, object] = {}
    for pair in pairs or []:
        key, equals, text = pair.partition("=")
        if not equals:
            raise typer.BadParameter(f"expected KEY=VALUE, not {pair!r}", param_hint="--set")
        try:
            changes[key.strip()] = json.loads(text)
        except ValueError:
            changes[key.strip()] = text
    return changes


def check_outputs(force: bool, *paths: Path | None) -> None:
    """Before any work is done."""
    from fogcast.errors import FogcastError
    from fogcast.files import refuse_existing

    for path in filter(None, paths):
        if path.is_dir():
            raise FogcastError(f"{path} is a folder; name a file")
        if not force:
            refuse_existing(path)
