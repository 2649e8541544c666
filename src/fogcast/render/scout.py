"""The scouting report's page."""

from collections.abc import Mapping, Sequence
from typing import Any

from fogcast.game import Scenario, Side
from fogcast.render import names
from fogcast.render.assembly import assemble
from fogcast.render.scenery import board_data, pieces_data

SCRIPTS = ("scout.js",)
Report = Mapping[str, Any]


def _routes(scenario: Scenario, side: Side, routes: Mapping[str, Sequence]) -> list[dict[str, Any]]:
    roster = scenario.rosters[side]
    return [
        {"column": int(roster.columns[roster.index[name]]), "hexes": [scenario.board.flat(place) for place in route]}
        for name, route in routes.items()
    ]


def _how_often(entry: Report, games: int) -> str:
    others = "" if entry["others_share"] is None else f" · others {entry['others_share']:.0%}"
    return f"{entry['count']} of {games}{others}"


def _opening(opening: Report, number: int, games: int, places: Mapping[str, int]) -> dict[str, Any]:
    record = opening["record"]
    return {
        "title": f"Opening {number}",
        "note": _how_often(opening, games),
        "text": f"{opening['description']}. Won {record['won']}, drawn {record['drawn']}, lost {record['lost']}.",
        "typical": places[opening["typical_game"]],
        "games": [places[game] for game in opening["games"]],
    }


def _post(scenario: Scenario, post: Report, games: int, places: Mapping[str, int]) -> dict[str, Any]:
    hex = scenario.board.flat(post["hex"])
    return {
        "hex": hex,
        "title": f"{names.place_name(scenario, hex)} {', '.join(post['kinds'][:2])}",
        "note": _how_often(post, games),
        "label": f"{post['count']}/{games}",
        "games": [places[game] for game in post["games"]],
    }


def _game(scenario: Scenario, side: Side, game: Report) -> dict[str, Any]:
    against = f" against {game['opponent']}" if game["opponent"] else ""
    return {
        "reference": game["reference"],
        "title": f"{game['result'] or 'played'}{against}",
        "note": (game["started"] or "")[:10],
        "id": game["id"],
        "routes": _routes(scenario, side, game["routes"]),
    }


def _side(scenario: Scenario, side: Side, its: Report) -> dict[str, Any]:
    places = {game["id"]: place for place, game in enumerate(its["games"])}
    studied = sum(opening["count"] for opening in its["openings"])
    differences = [
        {"text": each["text"], "hex": scenario.board.flat(each["hex"]) if "hex" in each else None}
        for each in its["differences"]
    ]
    return {
        "summary": its["summary"],
        "caution": its["caution"],
        "openingUntil": its["opening_until"],
        "openings": [_opening(each, number, studied, places) for number, each in enumerate(its["openings"], 1)],
        "posts": [_post(scenario, post, studied, places) for post in its["posts"]],
        "differences": differences,
        "alike": [trait["text"] for trait in its["traits"] if not trait["differs"]],
        "comparedWith": names.plural(its["compared_with"], "game"),
        "predictability": its["predictability"]["text"],
        "games": [_game(scenario, side, game) for game in its["games"]],
    }


def scout_page(scenario: Scenario, report: Report) -> str:
    """`report` is from `workflows.scouting`."""
    data = {
        "player": report["player"],
        "scenario": report["scenario"],
        "board": board_data(scenario),
        "pieces": pieces_data(scenario),
        "sides": {side: _side(scenario, side, its) for side, its in report["sides"].items()},
    }
    return assemble("scout", f"Scouting {report['player']}", SCRIPTS, data)
