"""The scouting report, as plain data: `scout --json` prints it, and the page draws it."""

from collections.abc import Mapping, Sequence
from typing import Any

from fogcast.dataset import Dataset
from fogcast.game import SIDES, other
from fogcast.progress import track
from fogcast.render.names import plural
from fogcast.workflows.scouting import habits
from fogcast.workflows.scouting.openings import openings, routes_of
from fogcast.workflows.scouting.plays import Play, Seat, record, spread

MOST_GAMES = 300  # of the player's on a side, the latest; and of other players', evenly spread
FEW_GAMES = 10


def _summary(results: Mapping[str, int]) -> str:
    if not results["games"]:
        return "no games."
    unknown = results["games"] - results["won"] - results["drawn"] - results["lost"]
    outcomes = f"{results['won']} won, {results['drawn']} drawn, {results['lost']} lost"
    return f"{plural(results['games'], 'game')}: {outcomes}{f', {unknown} with no result' if unknown else ''}."


def _caution(games: int, others: int) -> str | None:
    cautions = []
    if 0 < games < habits.LEAST_GAMES:
        cautions.append(f"Only {plural(games, 'game')}: too small a sample to tell a habit from an accident.")
    elif 0 < games < FEW_GAMES:
        cautions.append(f"Only {games} games, a small sample: one more could change any share here by a lot.")
    if games and others < habits.LEAST_GAMES:
        cautions.append("There are too few games of other players to compare with.")
    return " ".join(cautions) or None


def _game(dataset: Dataset, seat: Seat, play: Play, indexes: Mapping[str, int]) -> dict[str, Any]:
    row = dataset.index[play.id]
    # An id that is a number would be found before the index that it spells.
    by_index = dataset.find(str(indexes[play.id])) == play.id
    return {
        "id": play.id,
        "index": indexes[play.id],
        "reference": str(indexes[play.id]) if by_index else play.id,
        "opponent": row[f"{other(seat.side)}_player"],
        "result": play.result,
        "started": row["started"] and row["started"].isoformat(),
        "routes": routes_of(seat, play),
    }


def _side(dataset: Dataset, seat: Seat, plays: Sequence[Play], others: Sequence[Play]) -> dict[str, Any]:
    indexes = {game: index for index, game in enumerate(dataset.ids())}
    latest = plays[-MOST_GAMES:]
    can_move = bool(seat.pieces) and len(seat.stages) > 0
    studied, others = (latest, others) if can_move else ([], [])
    posts, traits = habits.Posts(seat, studied, others), habits.traits(seat, studied, others)
    return {
        "record": record(plays),
        "summary": _summary(record(plays)),
        "small_sample": len(plays) < FEW_GAMES,
        "caution": _caution(len(plays), len(others)),
        "compared_with": len(others),
        "opening_until": seat.opening_until,
        "openings": openings(seat, studied, others),
        "posts": posts.favourites(),
        "traits": traits,
        "differences": [trait for trait in traits if trait["differs"]] + posts.differences(),
        "predictability": habits.predictability(seat, studied, others),
        "games": [_game(dataset, seat, play, indexes) for play in plays],
    }


def scouting_report(dataset: Dataset | str, player: str) -> dict[str, Any]:
    """Hexes are (row, col). A side's games are in the order in which they were played, where that is known."""
    dataset = Dataset.of(dataset)
    player = dataset.player(player)
    seats = {side: Seat(dataset.scenario, side) for side in SIDES}
    theirs = {side: set(dataset.played_by(player, side)) for side in SIDES}
    rest = spread(dataset.ids(), MOST_GAMES)
    wanted = {*rest, *theirs["red"], *theirs["blue"]}
    plays: dict[str, list[Play]] = {side: [] for side in SIDES}
    others: dict[str, list[Play]] = {side: [] for side in SIDES}
    for game in track(dataset.read(wanted), "Reading", len(wanted)):
        for side, seat in seats.items():
            if theirs[side]:
                (plays if game.id in theirs[side] else others)[side].append(seat.play(game))
    for its in plays.values():
        its.sort(key=lambda play: str(dataset.index[play.id]["started"] or ""))
    sides = {side: _side(dataset, seat, plays[side], others[side]) for side, seat in seats.items()}
    return {"player": player, "scenario": dataset.scenario.name, "sides": sides}
