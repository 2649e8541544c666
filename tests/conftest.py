import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import fogcast
from fogcast.dataset import read_split_file, write_dataset
from fogcast.workflows.importing import import_games
from support import SMALL

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FOGCAST_DATA", str(tmp_path / "user-data"))


@pytest.fixture(scope="session")
def small():
    """20 x 20, two pieces against three."""
    return fogcast.load_scenario(SMALL)


@pytest.fixture(scope="session")
def small_games(small, tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "games"
    write_dataset(path, small, fogcast.simulate(small, 40, seed=1, workers=1), "simulator")
    return fogcast.Dataset(path)


@pytest.fixture(scope="session")
def small_run(small_games, tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "belief"
    fogcast.train(small_games, "belief", path, settings={"epochs": 0.5, "validation_games": 2})
    return path


@pytest.fixture(scope="session")
def built_in():
    return fogcast.load_scenario()


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("FOGCAST_TEST_DATA")
    if not folder:
        pytest.skip("FOGCAST_TEST_DATA does not name the folder of real games")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def aagws_import(real_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("real") / "aagws"
    return path, import_games([real_data / "aagws"], path, splits=read_split_file(real_data / "aagws-split.json"))


@pytest.fixture(scope="session")
def aagws(aagws_import):
    return fogcast.Dataset(aagws_import[0])
