"""Pieces that are in no roster, where a dataset meets live play."""

import pytest

from fogcast import Tracker
from fogcast.workflows.importing import import_games

FIELD = """
[sight]
ranges = { vehicle = 1, infantry = 1 }
[map]
terrain = ". . . . . . . . . . . ."
[kinds.mine]
movement = 0
[kinds.lorry]
movement = 3
[[red]]
name = "scout"
start = [0, 0]
[[blue]]
name = "base"
start = [0, 11]
"""


@pytest.mark.parametrize("model", ["rules", "belief"])
def test_a_recruit_is_of_the_kind_that_we_see_whatever_its_name_was_in_a_replay(model, tmp_path):
    (tmp_path / "field.toml").write_text(FIELD)
    (tmp_path / "moves.csv").write_text("game,stage,side,piece,row,col,kind\ng,2,blue,new1,0,9,mine\n")
    import_games([tmp_path / "moves.csv"], tmp_path / "games", scenario=tmp_path / "field.toml")
    tracker = Tracker(tmp_path / "games", model=model)
    own = {"scout": {"hex": (0, 0)}}
    tracker.update({"stage": 1, "own": own, "seen": {"new1": {"hex": (0, 1), "kind": "lorry"}}})
    assert [(row, col) for row, col, _ in tracker.reach("new1", side="blue")][-1] == (0, 4)
    assert tracker.update({"stage": 3, "own": own})["new1"].grid[0, 2:5].sum() > 0.999
