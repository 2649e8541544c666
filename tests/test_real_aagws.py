"""On the published games."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy import sparse

import fogcast
from aagws_files import journeys, log_of, write_raw_tables
from fogcast import Dataset, Tracker, observe
from fogcast.belief.knowledge import Perspective
from fogcast.board import Vision
from fogcast.dataset import load_split, split_dataset, write_dataset
from fogcast.engine.server import Engine
from fogcast.evaluation.targets import scored_frames, targets
from fogcast.features import papers
from fogcast.formats.aagws.feature_files import read_view
from fogcast.formats.aagws.raw import Filters
from fogcast.game import SIDES
from fogcast.registry.choice import SHIPPED
from fogcast.training.windows import PaperDataset
from fogcast.workflows.importing import import_games
from support import request_of, run


def published_files(real_data, game_id, side):
    folder = real_data / "aagws/data/feature_data/feature_CNN_GRU"
    return [next(folder.glob(f"{game_id}_*_{side}2*@{kind}.npz")) for kind in "SG"]


@pytest.fixture(scope="module")
def results(aagws):
    names = ["uniform", "last-seen", "rules", "belief"]
    return dict(zip(names, fogcast.evaluate(aagws, names, split="val")))


def test_the_import(aagws, aagws_import):
    info, report = aagws.info(), aagws_import[1]
    assert info["splits"] == {"train": 350, "val": 42, "test": 70} and info["bytes"] < 10e6 and not report.skipped
    assert sum(game.scored.sum() for game in aagws.games()) == 105_811 and info["shots"] == 8294
    assert len(report.gaps) == 10  # the score rule agrees with the files' result in the other 452
    assert sum(row["started"] is not None for row in aagws.index.values()) == 405


def test_the_shipped_split_is_the_benchmarks(aagws):
    assert load_split("benchmark") == {game: row["split"] for game, row in aagws.index.items()}


def test_a_split_by_player_keeps_most_games_and_shares_no_player(aagws):
    splits = split_dataset(aagws, "player").splits
    homes = {}
    for game, row in aagws.index.items():
        for player in {row["red_player"], row["blue_player"]} - {None} if splits[game] != "spare" else ():
            assert homes.setdefault(player, splits[game]) == splits[game]
    sizes = Counter(splits.values())
    assert sizes["spare"] < 462 / 3 and sizes["test"] >= 45 and sizes["val"] >= 30


def test_the_histograms_match_the_reference(aagws):
    """The reference figures are of the test games."""
    for name, top, nll in (
        ("histogram-blind", (0.322, 0.477, 0.558, 0.693, 0.767, 0.912), 3.20),
        ("histogram", (0.384, 0.543, 0.629, 0.751, 0.816, 0.937), 2.84),
    ):
        (result,) = fogcast.evaluate(aagws, name)
        assert result["targets"] == pytest.approx(71_239, rel=0.03)
        assert list(result["top"].values()) == pytest.approx(top, abs=0.015)
        assert result["nll"] == pytest.approx(nll, abs=0.05)


def test_rules_beat_the_untrained_baselines_in_contact(results):
    rules = results["rules"]["contact"]
    for name in ("uniform", "last-seen"):
        theirs = results[name]["contact"]["intervals"]
        assert (
            rules["intervals"]["nll"][1] < theirs["nll"][0]
            and rules["intervals"]["top"]["10"][0] > theirs["top"]["10"][1]
        )


def test_the_shipped_model(results, aagws):
    belief = results["belief"]
    assert belief["top"]["1"] > 0.43 and belief["top"]["10"] > 0.772
    assert belief["nll"] < 2.425 and belief["calibration_error"] <= 0.03  # 2.425 was 0.1.0's log loss
    assert belief["coverage"]["50"] >= 0.47 and belief["coverage"]["90"] >= 0.87
    assert fogcast.evaluate(aagws, "belief", split="val", bare=True)[0]["top"]["1"] > belief["top"]["1"] - 0.015
    model = fogcast.load_model(None, aagws.scenario)
    assert model.learnt_from(aagws.ids("train")) == model.learnt_from(aagws.ids()) == 350
    assert sum(path.stat().st_size for path in (SHIPPED / "aagws").iterdir()) < 5e6


def test_the_engine_the_tracker_and_evaluate_agree(aagws, tmp_path):
    """A tracker counts all of its dataset's games, and `evaluate` the training games, so each has its own dataset."""
    scenario = aagws.scenario
    counted, scored = (list(aagws.read(ids)) for ids in (aagws.ids("train")[::10], aagws.ids("val")[::5]))
    splits = {game.id: "train" for game in counted} | {game.id: "val" for game in scored}
    write_dataset(tmp_path / "counted", scenario, counted, "aagws")
    write_dataset(tmp_path / "all", scenario, counted + scored, "aagws", splits=splits)
    (result,) = fogcast.evaluate(tmp_path / "all", "belief", split="val", sight="published")
    template = Tracker(tmp_path / "counted", sight="published")
    engine, losses = Engine(Tracker(tmp_path / "counted")), []
    assert template.model.counted == len(counted) == 35
    for game in scored:
        for side in SIDES:
            tracker, view = template.new_game(side), observe(scenario, game, side, "published")
            viewer, beliefs = Perspective(scenario, side, "published"), []
            engine.answer(json.dumps({"op": "new", "side": side}).encode())
            for observation in view.observations:
                beliefs.append(tracker.update(observation))
                # The engine has `game` sight, and is told what is in view.
                visible = dict(
                    zip(scenario.classes, (np.flatnonzero(row).tolist() for row in viewer.watched(observation)))
                )
                reply = engine.answer(json.dumps(request_of(observation, visible=visible)).encode())
                assert {name: piece["top"] for name, piece in reply["pieces"].items()} == {
                    name: piece.top(10) for name, piece in beliefs[-1].items()
                }
            for frame, piece in zip(*np.nonzero(targets(scenario, game, side, view))):
                losses.append(
                    beliefs[view.at_frame[frame]].probabilities[piece, game.hexes[frame, viewer.enemy.columns[piece]]]
                )
    assert -np.log(np.array(losses, float)).mean() == pytest.approx(result["nll"], abs=1e-6)


def test_sight_against_the_recorded_masks(aagws, real_data):
    scenario, both, either = aagws.scenario, 0, 0
    by_rule = Vision(scenario.board, scenario.sights["published"])
    for game in aagws.ids()[::4]:
        for side in SIDES:
            view = read_view(*published_files(real_data, game, side), 3366)  # ghost passengers are in it
            for hexes, recorded in zip(view.hexes, view.masks):
                ruled, tabled = (
                    np.any(
                        [np.zeros_like(recorded)]
                        + [vision.levels(int(hex), vision.ranges, False) for hex in hexes if hex >= 0],
                        axis=0,
                    )
                    for vision in (by_rule, scenario.vision("published"))
                )
                assert np.array_equal(tabled, recorded)
                both, either = both + (ruled & recorded).sum(), either + (ruled | recorded).sum()
    assert both / either >= 0.98


def test_our_planes_and_bits_equal_the_published_ones(aagws, real_data):
    scenario, layout, compared = aagws.scenario, papers.Layout.of(aagws.scenario), 0
    for game in map(aagws.game, aagws.ids("val")[:12]):
        for side in SIDES:
            planes, values = (sparse.load_npz(path).toarray() for path in published_files(real_data, game.id, side))
            view, viewer = observe(scenario, game, side, "published"), Perspective(scenario, side, "published")
            told = [view.observations[index] for index in view.at_frame[scored_frames(scenario, game, side)]]
            frames = papers.Frames.stack([papers.encode(viewer, layout, each) for each in told])
            ours, theirs = papers.planes(scenario, layout, frames), planes.reshape(-1, 31, 66, 51)
            our_bits, their_bits = frames.vector[:, 24:162].reshape(-1, 6, 23), values[:, 24:156].reshape(-1, 6, 22)
            np.testing.assert_array_equal(frames.vector[:, :24], values[:, :24])
            np.testing.assert_allclose(ours[:, [0, 15, 16, 17, 18]], theirs[:, [0, 21, 22, 23, 24]], atol=1e-6)
            # Elsewhere the files still show a piece that is destroyed.
            right = (our_bits[..., 0] == their_bits[..., 0]).all(axis=1)
            assert not (our_bits[..., 0] > their_bits[..., 0]).any()
            np.testing.assert_array_equal(ours[right, 1:7], theirs[right, 1:7])
            np.testing.assert_array_equal(ours[right, 13:15], 1 - theirs[right, 19:21])
            np.testing.assert_array_equal(our_bits[right, :, :7], their_bits[right, :, :7])
            # The files' other bits are those of a piece's last move, so they are current as it moves.
            moved = (
                np.pad((frames.own[1:] != frames.own[:-1]) & (frames.own[1:] >= 0), ((1, 0), (0, 0))) & right[:, None]
            )
            current = [7, 8, *range(14, 22)]
            np.testing.assert_array_equal(our_bits[moved][:, current], their_bits[moved][:, current])
            compared += right.sum()
    assert compared > 2000


def test_the_papers_layout(aagws):
    examples = PaperDataset(aagws, "val")
    tensor, vector = examples.published_layout(500)
    assert tensor.shape == (10, 25, 66, 51) and vector.shape == (10, 301)
    assert tensor[-1, 19:].flatten(1).argmax(dim=1).tolist() == examples[500]["location"][-1].clamp(min=0).tolist()
    labels = examples.batch(np.arange(0, len(examples), 50))["action"]
    assert labels.max() == 84 and set((labels[labels < 84] // 14).tolist()) == set(range(6))


def test_games_survive_the_raw_tables(aagws, real_data, tmp_path):
    games = list(aagws.read(aagws.ids()[::3]))
    write_raw_tables(tmp_path / "raw", aagws.scenario, {game.id: log_of(game) for game in games})
    import_games([tmp_path / "raw"], tmp_path / "d", real_data / "aagws/data/map/map83.csv", filters=Filters(0, 0, 0))
    parsed = Dataset(tmp_path / "d")
    assert len(parsed) == 154
    for game in games:
        assert journeys(parsed.game(game.id)) == journeys(game), game.id


def test_the_one_game_export(real_data, aagws, tmp_path):
    report = import_games([real_data / "aagws-one-game"], tmp_path / "d", real_data / "aagws/data/map/map83.csv")
    dataset = Dataset(tmp_path / "d")
    (game,) = dataset.games()
    assert len(game.shots) == 7 and dataset.scenario.fingerprint == aagws.scenario.fingerprint and game.winner == "blue"
    assert any("9 of the shot table's 16 shots" in gap for gap in report.gaps)
    lines = (
        next((real_data / "aagws-one-game").rglob("RoomRecord.csv")).read_text(encoding="utf-8-sig").splitlines()[1:]
    )
    moves = [(int(cells[1]), int(cells[20])) for cells in (line.split(",") for line in lines) if cells[19] != cells[20]]
    arrivals = {
        (stage, dataset.scenario.hex_number(*divmod(hex, 51)))
        for stage, row in zip(game.stage, game.hexes)
        for hex in row
    }
    assert len(moves) == 53 and set(moves) <= arrivals


def test_map_19_loads_and_draws(real_data, tmp_path):
    board = fogcast.load_scenario(real_data / "aagws-map19/map.csv").board
    assert (board.size, board.has("woods").sum(), board.height.max()) == (5180, 13, 46)
    run("scenario", "show", real_data / "aagws-map19/map.csv", "--from", "30,30", "--png", tmp_path / "map.png")
    assert (tmp_path / "map.png").stat().st_size > 50_000
