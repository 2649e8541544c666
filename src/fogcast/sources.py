"""What users may name as a scenario."""

import os
from pathlib import Path

from fogcast.dataset import Dataset, locate
from fogcast.errors import FogcastError
from fogcast.game import Scenario

BUILT_IN = Path(__file__).parent / "scenarios" / "alder-ford.toml"
ScenarioSource = Scenario | Dataset | str | os.PathLike[str] | None


def open_scenario(source: ScenarioSource, board: Path | None = None) -> tuple[Scenario, Dataset | None]:
    """The scenario, and the dataset if it came from one. `board` is the map that goes with a Miaosuan scenario."""
    if isinstance(source, Scenario):
        return source, None
    if not isinstance(source, Dataset):
        path = BUILT_IN if source is None else locate(source)
        if not path.exists():
            raise FogcastError(f"{path}: no such dataset or scenario file", "scenario")
        if not path.is_dir():
            return _read(path, board), None
        source = Dataset(path)
    return source.scenario, source


def _read(path: Path, board: Path | None) -> Scenario:
    if path.suffix.lower() == ".csv":
        from fogcast.formats.aagws.scenario import make_scenario, read_board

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
