"""What users may name as a scenario."""

import os
from pathlib import Path

from fogcast.dataset import Dataset, locate
from fogcast.errors import FogcastError
from fogcast.files import refuse_foreign
from fogcast.game import Scenario

BUILT_IN = Path(__file__).parent / "scenarios" / "alder-ford.toml"
ScenarioSource = Scenario | Dataset | str | os.PathLike[str] | None


def open_scenario(source: ScenarioSource, board: Path | None = None) -> tuple[Scenario, Dataset | None]:
    """The scenario, and the dataset if it came from one. `board` is the map that goes with a Miaosuan scenario."""
    if isinstance(source, Scenario):
        return source, None
    if not isinstance(source, Dataset):
        path = BUILT_IN if source is None else locate(source, "scenario")
        if not path.exists():
            raise FogcastError(f"{path}: no such dataset or scenario file", "scenario")
        if not path.is_dir():
            return _read(path, board), None
        source = Dataset(path)
    return source.scenario, source


def _read(path: Path, board: Path | None) -> Scenario:
    refuse_foreign(path)
    if path.suffix.lower() == ".csv":
        from fogcast.formats.aagws.scenario import make_scenario, read_board
        from fogcast.formats.sheet import has_columns

        if has_columns(path, ["terrain"]) and not has_columns(path, ["MapID"]):
            raise FogcastError(f'{path}: a map alone is no scenario; write a TOML file with [map] csv = "{path.name}"')
        if has_columns(path, ["game", "piece"]):
            raise FogcastError(f"{path}: a CSV of positions; make a dataset of it first, with `fogcast data import`")
        return make_scenario(read_board(path), (), ()).replace(name=path.stem)
    if path.suffix.lower() == ".json":
        if board is None:
            raise FogcastError(
                f"{path}: a Miaosuan scenario needs its map: pass --board basic.json, or use Scenario.from_miaosuan"
            )
        return Scenario.from_miaosuan(board, path)
    from fogcast.formats.scenario_file import read_scenario_file

    return read_scenario_file(path)


def load_scenario(source: ScenarioSource = None) -> Scenario:
    """From a dataset, a scenario file or an AAGWS map; with no argument, the built-in one."""
    return open_scenario(source)[0]
