import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast import FogcastError, Observation, PieceState, Tracker, observe

OWN = {"tank": PieceState((9, 0))}


@pytest.fixture(params=["rules", None], ids=["rules", "default"])
def tracker(request, small_games):
    return Tracker(small_games, model=request.param)


PLACES = st.tuples(st.integers(0, 19), st.integers(0, 19)).map(PieceState)
VISIBLE = st.one_of(
    st.none(), st.sampled_from([0, 1, 200, 400]).map(lambda n: {"vehicle": range(n), "infantry": range(n)})
)
ANYTHING = st.builds(
    Observation,
    stage=st.integers(1, 12),
    own=st.dictionaries(st.sampled_from(["tank", "scout"]), PLACES),
    seen=st.dictionaries(st.sampled_from(["tank", "squad"]), PLACES),
    destroyed=st.sampled_from([(), ("truck",)]),
    visible=VISIBLE,
    objectives=st.sampled_from([None, ["blue"], [None]]),
    shots=st.sampled_from([(), (fogcast.Shot("tank", "scout"),)]),
    tick=st.none(),
)


@given(observations=st.lists(ANYTHING, min_size=1, max_size=8))
def test_it_survives_anything_that_play_can_bring(tracker, observations):
    """Joining late, skipped stages, pieces that teleport, and sight that is not ours."""
    tracker = tracker.new_game("red")
    for observation in sorted(observations, key=lambda each: each.stage):
        for belief in (tracker.update(observation), tracker.forecast()):
            assert all(np.isfinite(piece.flat).all() and abs(piece.flat.sum() - 1) < 1e-4 for piece in belief.values())
        assert len(tracker.belief.sample(2)) == 2


def ruled_out(piece):
    """The dry hexes that have no probability at all."""
    return np.flatnonzero((piece.flat == 0) & ~piece.board.has("water")).tolist()


def test_no_unseen_hex_where_a_piece_can_stand_is_ruled_out(tracker):
    tracker.update(Observation(3, OWN, {"tank": PieceState((0, 0))}))  # far beyond its reach
    belief = tracker.update(Observation(5, OWN, visible={"vehicle": [5, 6], "infantry": []}))
    assert ruled_out(belief["tank"]) == [5, 6] and ruled_out(belief["squad"]) == []
    assert belief["tank"].chance_in((row, col) for row in range(8) for col in range(8)) > 0.3  # twice its area


def test_a_piece_that_vanishes_from_a_watched_hex_may_be_anywhere_unseen(tracker):
    visible = {"vehicle": [181], "infantry": []}
    tracker.update(Observation(3, OWN, {"tank": PieceState((9, 1))}, visible=visible))
    assert ruled_out(tracker.update(Observation(3, OWN, visible=visible))["tank"]) == [181]


def test_a_copy_goes_its_own_way(tracker):
    before = tracker.update(Observation(3, OWN)).probabilities.copy()
    assert tracker.copy().update(Observation(5, OWN, {"tank": PieceState((5, 5))}, ["truck"]))["tank"].seen
    np.testing.assert_array_equal(tracker.update(Observation(3, OWN)).probabilities, before)


def test_the_callers_containers_may_be_reused(tracker):
    seen = {"tank": PieceState((9, 2))}
    tracker.update(Observation(3, OWN, seen))
    seen.clear()
    assert tracker.belief.observation.seen


def test_a_forecast_beats_the_present_belief_at_the_next_stage(tracker, small, small_games):
    gain = []
    for game in small_games.games("test"):
        following, view = tracker.new_game("red"), observe(small, game, "red")
        for observation, after in zip(view.observations, view.observations[1:]):
            now = following.update(observation)
            if after.stage > observation.stage and observation.stage in (1, 3):
                truth = game.hexes[np.flatnonzero(game.stage == after.stage)[-1], 2]
                gain.append(
                    np.log(following.forecast().probabilities[0, truth] + 1e-6)
                    - np.log(now.probabilities[0, truth] + 1e-6)
                )
    assert np.mean(gain) > 2


def test_remembering_an_opponent_helps(built_in, tmp_path):
    games = [game for game in fogcast.simulate(built_in, 150, seed=77, workers=1) if game.blue_player == "style3"]
    fogcast.dataset.write_dataset(tmp_path / "h", built_in, games[2:], "simulator")
    template = Tracker(built_in, history=tmp_path / "h")

    def log_chance(opponent):
        total = 0
        for game in games[:2]:
            tracker, view = template.new_game("red", opponent), observe(built_in, game, "red")
            for frame in np.flatnonzero(np.diff(game.stage, prepend=0))[:7]:
                belief = tracker.update(view.observations[view.at_frame[frame]])
                total += np.log(belief.probabilities[np.arange(6), game.hexes[frame, 6:]] + 1e-9).sum()
        return total

    assert template.new_game("red", "style3").remembered == len(games) - 2
    assert log_chance("style3") > log_chance(None) == log_chance("a stranger")


def test_an_opponent_who_is_not_in_the_history_gets_the_nearest_names(small_games, caplog):
    rival = next(small_games.games()).blue_player
    tracker = Tracker(small_games, history=small_games, opponent=rival + "x")
    assert tracker.remembered == 0 and rival in tracker.note.replace(rival + "x", "") and tracker.note in caplog.text
    known = tracker.new_game("red", rival)
    assert known.remembered > 0 and known.note is None
    assert "no history" in Tracker(small_games, model="rules", opponent=rival).note
    with pytest.raises(FogcastError, match="cannot use a history"):
        Tracker(small_games, model="rules", history=small_games)


def test_all_the_games_of_a_dataset_are_counted(small_games, small, built_in):
    assert Tracker(small_games).model.counted == len(small_games) > len(small_games.ids("train"))
    assert Tracker(small_games, counted=np.int8(5)).model.counted == 5
    uncounted, plain = (each.update(Observation(5, OWN)) for each in (Tracker(small_games, counted=0), Tracker(small)))
    np.testing.assert_array_equal(uncounted.probabilities, plain.probabilities)
    with pytest.raises(FogcastError, match="another scenario"):
        Tracker(built_in, replays=small_games)


def test_a_new_piece_keeps_the_model_in_use(small_games, caplog):
    recruit = {"recruit": PieceState((9, 0), kind="tank")}
    joined, plain = Tracker(small_games), Tracker(small_games)
    joined.update(Observation(3, OWN | recruit)), plain.update(Observation(3, OWN))
    ahead = [tracker.update(Observation(5, OWN))["tank"].flat for tracker in (joined, plain)]
    by_rules = Tracker(small_games, model="rules").update(Observation(5, OWN))["tank"].flat
    assert np.abs(ahead[0] - ahead[1]).sum() < 0.2 * np.abs(ahead[0] - by_rules).sum()
    assert "rules" not in caplog.text
