"""What Python works out for a game's page: events, key moments, scores and risks."""

import base64
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast.board import Sight
from fogcast.game import DESTROYED, UNKNOWN, Piece, Scenario
from fogcast.game.game import CARRIER, STRENGTH
from fogcast.render import names
from fogcast.render.packing import tracks
from fogcast.render.replay.economy import Economy
from fogcast.render.replay.moments import turning_points
from fogcast.render.viewer import replay_data
from fogcast.workflows.predicting import open_game
from fogcast.workflows.viewing import what_the_model_had
from support import board_of
from viewer_games import GUN, IFV, MEN, TANK, Fixed, Script, analyst, duel

# Red believes this of blue's gun, hex by hex.
CHANCES = np.array([[0, 0, 0, 0, 0.01, 0.02, 0.06, 0.3, 0.04, 0.07, 0.1, 0.4]])


def red_view(script, predictor=None):
    scenario = script.scenario
    return replay_data(scenario, script.game(), analyst(scenario, predictor or Fixed(scenario, red=CHANCES)))["views"][
        "red"
    ]


def texts(view, story="knownStory", kinds=("shot", "loss")):
    return [event["text"] for event in view[story]["events"] if event["kind"] in kinds]


def test_a_hidden_killer_is_placed_and_ranked_where_it_fired_from_and_only_in_the_truth():
    script = Script(duel()).stage(2).move(GUN, 10, 9).fire(GUN, TANK, 3, frame=False).move(GUN, 8)
    view = red_view(script)
    assert texts(view) == [
        "blue gun hits red tank at (0, 0) for 3. The shooter was unseen.",
        "red tank is destroyed at (0, 0) by blue gun. The shooter was unseen.",
    ]
    assert texts(view, "trueStory")[1].endswith("It fired unseen from (0, 9), which had 7.0% just before (rank 4).")
    known, true = (view[story]["events"][0] for story in ("knownStory", "trueStory"))
    assert known["origin"] < 0 and known["rank"] == 0
    assert (true["origin"], true["hex"], true["rank"]) == (9, 0, 4)


def test_a_shooter_that_drives_into_sight_is_not_said_to_have_fired_from_there():
    view = red_view(Script(duel()).stage(2).move(GUN, 5).fire(GUN, TANK, 1, frame=False).move(GUN, 4))
    assert texts(view) == ["blue gun hits red tank at (0, 0) for 1. The shooter was unseen."]
    assert "It fired unseen from (0, 5), which had 2.0% just before" in texts(view, "trueStory")[0]


def test_a_shooter_in_sight_has_the_chance_that_its_hex_had_before_it_was_seen():
    script = Script(duel()).stage(1).move(TANK, 1, 2, 3).stage(2).move(GUN, 10, 9, 8, 7, 6).fire(GUN, TANK, 0)
    view = red_view(script.move(GUN, 5).fire(GUN, TANK, 1).fire(TANK, GUN, 2))
    had = "6.0% (38.0% with its neighbours)"
    since = f"it had come into sight at (0, 6), which had {had}"
    assert texts(view) == [
        f"blue gun misses red tank at (0, 3). It fired from (0, 6), which had {had} just before it was sighted there.",
        f"blue gun hits red tank at (0, 3) for 1. It fired from (0, 5); {since}.",
        "red tank hits blue gun at (0, 5) for 2. It fired from (0, 3).",
    ]
    later = red_view(script.stage(3).fire(GUN, TANK, 0))
    assert texts(later)[-1].endswith("It fired from (0, 5), in plain sight since stage 2.")
    # Red has 2 * 3 + 3 + 3 and blue 3. Each point of strength that is lost goes to the other side.
    assert view["knownStory"]["score"][0] == [12, 3] and view["knownStory"]["score"][-1] == [12, 3]
    assert view["knownStory"]["score"][-2] == [10, 5]


def test_a_piece_is_never_missed_and_destroyed():
    view = red_view(Script(duel()).stage(2).fire(GUN, TANK, 0, frame=False).destroy(TANK))
    assert texts(view) == [
        "blue gun fires at red tank at (0, 0); its effect was not recorded. The shooter was unseen.",
        "red tank is destroyed at (0, 0). The cause was not recorded.",
    ]


def test_a_passenger_is_lost_aboard_and_both_make_one_moment():
    script = Script(duel())
    script.record.attributes[MEN, CARRIER] = IFV
    view = red_view(script.stage(2).fire(GUN, IFV, 3))
    assert texts(view)[-1] == "red men is destroyed at (0, 1), aboard red ifv."
    (loss,) = [moment for moment in view["knownStory"]["moments"] if moment["kind"] == "loss"]
    assert loss["title"].startswith("Lost ifv and men")


def test_a_game_with_no_shots_says_so_once_that_gives_nothing_away():
    view = red_view(Script(duel()).stage(2).destroy(GUN))
    assert texts(view) == ["blue gun is destroyed, unseen. This game's shots were not recorded."]
    assert view["knownStory"]["unrecordedFrom"] == 2
    assert texts(view, "trueStory")[0].startswith("blue gun is destroyed at (0, 11).")
    script = Script(duel())
    script.record.attributes[:, STRENGTH] = UNKNOWN
    assert red_view(script.stage(2))["knownStory"]["unrecordedFrom"] == 0


@pytest.mark.parametrize(
    ("tank", "gun", "kind", "moments"),
    [(3, 6, "sighting", 0), (5, 8, "surprise", 0), (1, 4, "surprise", 1)],
    ids=["6%", "4%, but 41% with its neighbours", "1%, and 3% with its neighbours"],
)
def test_a_surprise_is_a_sighting_on_a_hex_that_had_under_five_per_cent(tank, gun, kind, moments):
    # Where the gun came from does not count: hex 7 had 30%.
    script = Script(duel()).stage(1).move(TANK, tank).stage(2).move(GUN, 7 if gun < 6 else 11, gun)
    story = red_view(script)["knownStory"]
    assert [event["kind"] for event in story["events"]] == [kind]
    assert sum(moment["kind"] == "surprise" for moment in story["moments"]) == moments


def test_turning_points_are_swings_of_ten_points_within_a_stage():
    win = np.array([0.5, 0.55, 0.62, 0.6, 0.55, 0.48, 0.3])
    assert list(turning_points(win, np.array([1, 1, 1, 1, 1, 2, 2]))) == [(0, 2), (4, 6)]


def test_a_turning_point_says_what_turned_it():
    script = Script(duel()).stage(5).stage(6)
    script.record.holders[0] = 1
    moment = red_view(script.move(GUN, 10))["knownStory"]["moments"][-1]
    assert (moment["kind"], moment["text"], moment["hexes"]) == ("fall", "The objective at (0, 5) goes to blue.", [5])


def crossing(*path):
    """Blue's gun is on (0, 2) or, one time in four, far away. It sees one hex around, so of red's hexes only row 1."""
    pieces = (
        Piece(name="tank", side="red", kind="tank", start=(2, 0), movement=5),
        Piece(name="gun", side="blue", kind="tank", start=(0, 8)),
    )
    sights = {"game": Sight(ranges={"vehicle": 1})}
    scenario = Scenario("crossing", board_of(["." * 9] * 3), pieces, stages=4, sights=sights)
    weights = np.zeros((1, 27))
    weights[0, [2, 8]] = 3, 1
    script = Script(scenario).stage(1).move(0, *(scenario.board.flat(place) for place in path)).stage(2)
    return red_view(script, Fixed(scenario, red=weights))


def test_a_move_with_a_far_safer_way_is_a_key_moment_once_its_stage_is_over():
    story = crossing((2, 1), (1, 1), (1, 2), (2, 3), (2, 4))["knownStory"]
    (moment,) = [each for each in story["moments"] if each["kind"] == "reckless"]
    assert moment["text"] == "Its way to (2, 4) was 75% likely to be seen; the green way, 0%."
    assert (moment["path"], moment["better"]) == ([18, 19, 10, 11, 21, 22], [18, 19, 20, 21, 22])
    assert (moment["stop"], moment["told"]) == (5, 6)


@pytest.mark.parametrize(
    "path",
    [[(2, 1), (2, 2), (2, 3)], [(2, 1), (2, 2), (1, 2)], [(2, 1), (1, 1), (2, 1), (2, 2)], [(1, 1), (2, 4)]],
    ids=["safe", "its goal is what is exposed", "a look", "a jump"],
)
def test_other_moves_are_not_reckless(path):
    assert all(moment["kind"] != "reckless" for moment in crossing(*path)["knownStory"]["moments"])


def test_risks_cover_a_pieces_reach_once_for_each_of_its_stages():
    risks = crossing((2, 1))["risks"]
    ((step, offset, stage),) = risks["tracks"][0]
    words = np.frombuffer(zlib.decompress(base64.b64decode(risks["blocks"])), "<u2", offset=offset)
    gaps, exposure, danger = words[1 : 1 + 3 * (words[0] + 1)].reshape(3, -1)
    hexes = np.cumsum(gaps).tolist()
    assert (step, stage) == (0, 1)
    assert hexes == [0, 1, 2, 3, 4, 9, 10, 11, 12, 13, 18, 19, 20, 21, 22, 23]  # five steps from (2, 0)
    assert {hex: value for hex, value in zip(hexes, exposure) if value} == dict.fromkeys([1, 2, 3, 10, 11], 75)
    # It is hit 87% of the time from one hex away, and a hit takes 1.66.
    assert danger[hexes.index(10)] == pytest.approx(75 * 0.874 * 1.66, abs=1)
    assert ((danger > 0) == (exposure > 0)).all()


def test_what_a_side_is_told_up_to_a_step_does_not_depend_on_the_rest_of_the_game(small):
    game = next(game for game in fogcast.simulate(small, 50, seed=5, workers=1) if (game.hexes == DESTROYED).any())
    whole = replay_data(small, game, analyst(small))["views"]["red"]
    assert whole["knownStory"]["moments"] and len(game.shots)
    for frames in (int(game.shots[0, 0]) + 1, len(game) * 3 // 4):
        cut = {name: getattr(game, name)[:frames] for name in ("stage", "scored", "hexes", "attributes", "holders")}
        shorter = replace(game, shots=game.shots[game.shots[:, 0] < frames], winner=None, **cut)
        part = replay_data(small, shorter, analyst(small))["views"]["red"]
        steps = len(part["known"]["stage"])
        for group, name in (("known", "place"), ("knownStory", "win"), ("knownStory", "score")):
            assert part[group][name] == whole[group][name][:steps]
        for name, when in (("events", "stop"), ("moments", "told")):
            told = [[each for each in view["knownStory"][name] if each[when] < steps] for view in (part, whole)]
            assert told[0] == told[1]


def test_a_large_game_is_done_roughly_but_near_the_exact_answer(built_in):
    assert Economy.of(built_in) == Economy(1, 1, 1) and not Economy.of(built_in).notes()
    pieces = [Piece(f"p{number}", side, "tank") for side in ("red", "blue") for number in range(200)]
    large = Economy.of(Scenario("large", board_of(["." * 120] * 120), tuple(pieces)))
    assert large.belief_every % large.update_every == 0 and len(large.notes()) == 3

    game = next(fogcast.simulate(built_in, 1, seed=11, workers=1))
    tracker = fogcast.Tracker(built_in, "red", model="rules")
    observations = [each for each in fogcast.observe(built_in, game, "red").observations if each.stage <= 7]
    belief = [tracker.update(each) for each in observations][-1]
    rough = Economy(1, 1, 2).roughly(belief)
    assert np.count_nonzero(rough.probabilities) < np.count_nonzero(belief.probabilities) / 2
    name = next(iter(belief.observation.own))
    assert np.abs(rough.exposure(name) - belief.exposure(name)).mean() < 0.04


@given(st.floats(0.01, 1, width=64).map(np.float32))
def test_chances_are_rounded_as_python_prints_them(chance):
    assert names.percent(chance) == (f"{float(chance):.1%}" if chance >= 0.01 else "1.0%")


def test_small_chances():
    assert [names.percent(each) for each in (0.00434, 0.00997, 4e-5)] == ["0.43%", "1.0%", "under 0.01%"]


@given(st.lists(st.lists(st.integers(-2, 2), min_size=3, max_size=3), min_size=1, max_size=8))
def test_tracks_give_back_every_value(rows):
    for piece, track in enumerate(tracks(np.array(rows))):
        assert [[value for at, value in track if at <= stop][-1] for stop in range(len(rows))] == [
            row[piece] for row in rows
        ]


def test_the_page_says_which_games_and_history_the_model_had(small_games):
    def about(**options):
        return " ".join(what_the_model_had(open_game(small_games, "0", **options), "game"))

    assert "It counted 39 other games." in about(model="histogram")
    assert "It counted 5 other games." in about(model="histogram", counted=5)
    assert "It counted no games. It had no history of either player." in about(model="rules")
    assert "learnt from this game" not in about(model="histogram")
    opened = open_game(small_games, "0", "rules")
    remembering = replace(opened, histories={"red": [opened.game] * 2, "blue": []})
    assert (
        what_the_model_had(remembering, "game")[-1]
        == f"History: blue knew 2 earlier games of {opened.game.red_player}."
    )


def test_the_real_games_faults(aagws):
    scenario, anywhere = aagws.scenario, np.eye(6, aagws.scenario.board.size)

    def story(index, frame):
        game = aagws.game(aagws.ids()[index])
        data = replay_data(scenario, game, analyst(scenario, Fixed(scenario, red=anywhere, blue=anywhere)))
        found = data["views"]["red"]["trueStory"]
        lost = (game.hexes[frame] == DESTROYED) & (game.hexes[frame - 1] >= 0)
        events = [event for event in found["events"] if event["stop"] == frame]
        assert sum(event["kind"] == "loss" for event in events) == lost.sum()
        return found, " ".join(event["text"] for event in events)

    assert "red ifv1 is destroyed at (10, 18) by blue tank2. It fired unseen from (16, 27)" in story(1, 250)[1]
    assert "misses red infantry1" not in story(97, 270)[1]
    assert story(65, 319)[1].count("is destroyed") == 4
    assert story(28, 197)[0]["unrecordedFrom"] == 0


def test_a_game_of_one_frame_in_which_a_side_has_no_pieces():
    scenario = duel()
    scenario = scenario.replace(pieces=scenario.pieces[:GUN])
    views = replay_data(scenario, Script(scenario).stage(1).game(), analyst(scenario))["views"]
    assert views["red"]["heat"]["guesses"] == [] and views["blue"]["knownStory"]["score"] == [[0, 12]]
