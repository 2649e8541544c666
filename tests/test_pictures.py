"""Pictures, labels and `predict`'s tables."""

import matplotlib.image
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.collections import PolyCollection

import fogcast
from fogcast.board import LAYOUTS
from fogcast.game import Observation, Piece, PieceState, Scenario
from fogcast.render import names, style
from fogcast.render.pictures import heat_maps, piece_panel, save, scenario_figure
from fogcast.workflows.predicting import OpenGame, Predicting
from support import board_of
from viewer_games import Script, paper_map


@pytest.mark.parametrize("layout", LAYOUTS)
def test_neighbours_share_an_edge_in_every_layout(layout):
    board = paper_map(layout).board
    corners = style.corners(board)
    for hex, way in np.argwhere((board.neighbours >= 0) & board.exists[:, None]):
        edge = board.centres[hex] + corners[[way, way + 1]]
        back = (way + 3) % 6
        np.testing.assert_allclose(
            edge, board.centres[board.neighbours[hex, way]] + corners[[back + 1, back]], atol=1e-5
        )
    is_flat_on_top = np.isclose(corners[:6, 1], corners[:, 1].min()).sum() == 2
    assert is_flat_on_top == layout.endswith("q")


def test_a_scenarios_picture_has_its_own_terrain_numbers_zones_and_edges():
    figure = scenario_figure(paper_map())
    axes = figure.axes[0]
    ground = next(each for each in axes.collections if isinstance(each, PolyCollection))
    assert len(ground.get_paths()) == 76
    assert len(np.unique(ground.get_facecolor(), axis=0)) == 3
    written = {text.get_text() for text in axes.texts}
    assert {"0101", "0808", "T", "Tr"} <= written and "0908" not in written
    assert {"rough", "blue's start zone"} <= {text.get_text() for text in figure.legends[0].get_texts()}
    assert "blue late at stage 4" in axes.get_title("left")


def roster(*pieces):
    return Scenario("s", board_of([".."]), tuple(Piece(name, "red", kind) for name, kind in pieces))


def test_labels_tell_kinds_apart_and_bare_numbers_get_one():
    scenario = roster(("truck1", "truck"), ("tank1", "tank"), ("ifv2", "ifv"), ("10200", "infantry"), ("7", "infantry"))
    assert names.counter_labels(scenario) == ["Tr1", "T1", "V2", "I1", "I2"]
    assert names.piece_title(scenario.pieces[3]) == "infantry 10200"
    newcomers = [scenario.newcomer("red", name, "tank") for name in ("1", "39")]
    assert names.counter_labels(scenario.joined_by(*newcomers))[-2:] == ["T-1", "T-39"]


@given(st.lists(st.text("tT1 -坦", min_size=1, max_size=4), unique=True, max_size=12))
def test_no_two_labels_of_a_side_are_alike(piece_names):
    labels = names.counter_labels(roster(*((name, "tank") for name in piece_names)))
    assert len(set(labels)) == len(piece_names)


def test_a_large_roster_gets_a_thumbnail_for_each_piece(tmp_path):
    pieces = (Piece("eye", "red", "tank", (0, 0)), *(Piece(f"p{number}", "blue", "tank") for number in range(26, 40)))
    scenario = Scenario("many", board_of(["." * 10] * 5), pieces)
    belief = fogcast.Belief(scenario, "red", Observation(1, {"eye": PieceState((0, 0))}), np.eye(50)[36:])
    figure = heat_maps([piece_panel(belief, name, (4, 9)) for name in belief], "title")
    captions = [text.get_text() for text in figure.axes[0].texts]
    assert len(captions) == 15 and "p39: true hex ranks 1, at 100.0%" in captions
    save(figure, tmp_path / "sheet.png")
    pixels = matplotlib.image.imread(tmp_path / "sheet.png")[80:, :, :3]
    certain = np.abs(pixels - style.rgb(style.HEAT[-1])).max(axis=-1) < 0.02
    assert certain.sum() == pytest.approx(14 * (300 / 10.9) ** 2 * 3**0.5 / 2, rel=0.15)  # one hex in each


def test_predict_has_no_true_hex_for_a_piece_that_is_yet_to_arrive(tmp_path):
    scenario = paper_map()
    script = Script(scenario)
    script.record.hexes[2] = 9
    opened = OpenGame(scenario, script.stage(1).game(), fogcast.load_model("rules", scenario), {"red": [], "blue": []})
    predicting = Predicting(opened, "red", "game")
    (moment,) = predicting.moments([0])
    assert moment.truth == {"17": (0, 9), "late": None}
    late = predicting.table([moment], 1).filter(piece="late").row(0, named=True)
    assert (late["alive"], late["is_true"]) == (0, False)
    figure = heat_maps([piece_panel(moment.belief, "late")], "title")
    assert figure.axes[0].get_title("left") == "late: hidden (0% in play)"
