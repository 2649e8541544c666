"""`scout`, on games whose habits are known."""

import json

import pytest
from typer.testing import CliRunner

from fogcast import Dataset, FogcastError
from fogcast.cli import app
from fogcast.dataset import write_dataset
from fogcast.game import Objective, Piece, Scenario
from fogcast.workflows.scouting import scouting_report
from support import board_of
from viewer_games import Script

NORTH, MIDDLE, SOUTH = 0, 4, 8  # rows


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """As red, north plays four games in the north and one in the south. Eight other players keep to the middle."""
    pieces = (
        Piece("tank1", "red", "tank", (4, 0), movement=4),
        Piece("tank2", "red", "tank", (4, 0), movement=4),
        Piece("gun", "blue", "gun", (4, 11)),
    )
    scenario = Scenario("field", board_of(["." * 12] * 9), pieces, (Objective((4, 6)),), stages=8, contact=5)

    def game(number, player, row, winner, swapped=False):
        script = Script(scenario)
        for stage, cols in ((1, (2, 1)), (3, (6, 3)), (5, (6, 3)), (7, (6, 3))):
            script.stage(stage)
            for tank, col in zip((1, 0) if swapped else (0, 1), cols):
                script.move(tank, row * 12 + col)
        return script.stage(8).game(f"game{number}", red_player=player, blue_player="defender", winner=winner)

    played = [
        game(0, "north", NORTH, "red"),
        game(1, "north", NORTH, "red", swapped=True),
        game(2, "north", SOUTH, "blue"),
        game(3, "north", NORTH, "draw"),
        game(4, "north", NORTH, None),
        *(game(number, f"other{number}", MIDDLE, "blue") for number in range(5, 13)),
    ]
    path = tmp_path_factory.mktemp("scouting") / "games"
    write_dataset(path, scenario, played, "script")
    return Dataset(path)


@pytest.fixture(scope="module")
def north(games):
    return scouting_report(games, "north")["sides"]["red"]


def test_the_record_and_its_games(games, north):
    assert north["record"] == {"games": 5, "won": 2, "drawn": 1, "lost": 1}
    assert north["summary"] == "5 games: 2 won, 1 drawn, 1 lost, 1 with no result."
    assert [games.find(game["reference"]) for game in north["games"]] == [f"game{number}" for number in range(5)]
    assert north["small_sample"] and "Only 5 games" in north["caution"]


def test_openings_are_grouped_whichever_twin_plays_which_part(north):
    usual, other = north["openings"]
    assert (usual["games"], usual["share"], usual["others_share"]) == (["game0", "game1", "game3", "game4"], 0.8, 0)
    assert usual["routes"] == {"tank1": [(4, 0), (0, 2), (0, 6)], "tank2": [(4, 0), (0, 1), (0, 3)]}
    assert (other["games"], other["record"]["lost"]) == (["game2"], 1)


def test_posts_and_differences(north):
    assert [(post["hex"], post["count"], post["others_share"]) for post in north["posts"]] == [
        ((0, 3), 4, 0),
        ((0, 6), 4, 0),
    ]
    told = [each["text"] for each in north["differences"]]
    assert "Favours (0, 3): 4 of 5 games, against 0% of others'." in told
    assert "Avoids (4, 6): 0 of 5 games, against 100% of others'." in told
    assert "Hangs back: 4.5 hexes from an objective after the opening, against 1.5 for others." in told
    assert [trait["what"] for trait in north["traits"] if not trait["differs"]] == ["spread", "restlessness"]


def test_predictability_is_agreement_between_pairs_of_games(north):
    # Twelve of the twenty ordered pairs are both in the north.
    assert north["predictability"]["later"] == {"own_games": 0.6, "others_games": 0}


def test_one_game_is_called_too_few_and_shows_no_difference(games):
    sides = scouting_report(games, "other5")["sides"]
    assert "too small a sample" in sides["red"]["caution"] and sides["red"]["differences"] == []
    assert sides["red"]["predictability"]["opening"]["own_games"] is None
    assert (sides["blue"]["record"]["games"], sides["blue"]["openings"]) == (0, [])


def test_a_player_with_nobody_to_compare_with(games):
    blue = scouting_report(games, "defender")["sides"]["blue"]
    assert blue["openings"][0]["others_share"] is None and "too few games of other players" in blue["caution"]


def test_the_command(games, tmp_path):
    def scout(*more):
        return CliRunner().invoke(app, ["scout", str(games.path), *map(str, more)])

    assert json.loads(scout("--player", "North", "--json").stdout)["sides"]["red"]["record"]["won"] == 2
    assert "5 games: 2 won" in scout("--player", "north", "--out", tmp_path / "s.html", "--no-open").stdout
    assert "<title>Scouting north" in (tmp_path / "s.html").read_text(encoding="utf-8")
    assert "already exists" in str(scout("--player", "north", "--out", tmp_path / "s.html").exception)
    stranger = scout("--player", "nort").exception
    assert isinstance(stranger, FogcastError) and "'north'" in str(stranger)
