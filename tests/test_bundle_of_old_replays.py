"""Counts that no bot could ever use are not bundled."""

import pytest

import fogcast
from fogcast.dataset import write_dataset
from fogcast.workflows.bundling import write_bundle
from support import SMALL


def test_replays_that_were_imported_under_the_first_releases_rules_are_refused(tmp_path):
    scenario = fogcast.load_scenario(SMALL)  # as then, it has no kinds that split
    write_dataset(tmp_path / "old", scenario, fogcast.simulate(scenario, 1), "Miaosuan replays")
    with pytest.raises(fogcast.FogcastError, match="import its replays again"):
        write_bundle(tmp_path / "fogcast", [tmp_path / "old"])
    assert not (tmp_path / "fogcast").exists()
