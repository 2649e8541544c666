"""What the engine answers about one game."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fogcast.belief import Belief
from fogcast.belief.numbered import NumberedBelief, numbered_hexes, numbered_values, require_numbers
from fogcast.engine import protocol
from fogcast.errors import fault
from fogcast.game.names import named_piece, piece_id
from fogcast.tracker import Tracker

Reply = dict[str, Any]


def report(belief: Belief, request: protocol.Reporting) -> Reply:
    pieces = {}
    for name, piece in belief.items():
        top = piece.top(request.top)
        listed = numbered_values(belief.scenario, top) if request.numbered else top
        pieces[name] = {"seen": piece.seen, "alive": piece.alive, "top": listed}
        if request.grid:
            pieces[name]["grid"] = piece.flat.tolist()
    return {"pieces": pieces}


def about(tracker: Tracker) -> Reply:
    scenario = tracker.scenario
    return {
        "model": tracker.model.name,
        "counted": tracker.model.counted,
        "scenario": scenario.name,
        "rows": scenario.board.rows,
        "cols": scenario.board.cols,
        "layout": scenario.board.layout,
        "numbering": scenario.numbering,
        "stages": scenario.stages,
        "pieces": {side: roster.names for side, roster in scenario.rosters.items()},
        "classes": scenario.classes,
    }


def _asked(tracker: Tracker, request: protocol.Question) -> Any:
    """The belief that a question is put to, in the form that it wants."""
    horizon = request.forecast
    belief = tracker.belief if horizon is None else tracker.forecast(horizon.stages, horizon.ticks)
    return NumberedBelief(belief) if request.numbered else belief


def _forecast(tracker: Tracker, request: protocol.Forecast) -> Reply:
    ticks, span, now = request.ticks, tracker.scenario.ticks_per_stage, tracker.observation
    if span and now and now.tick is not None and ticks is None and "stages" not in request.model_fields_set:
        ticks = min(max(now.stage * span - now.tick, 0), span)  # with no horizon, it is for this stage's end
    return report(tracker.forecast(request.stages, ticks), request)


def _sample(tracker: Tracker, request: protocol.Sample) -> Reply:
    return {"worlds": _asked(tracker, request).sample(request.count, request.seed)}


def _chance_in(tracker: Tracker, request: protocol.ChanceIn) -> Reply:
    belief = _asked(tracker, request)
    hexes = [tracker.scenario.hex_of(each, "hexes") for each in request.hexes]
    if request.piece is None:
        return {"chance": belief.chance_in(hexes)}
    name = named_piece(belief.roster, request.piece).name
    if name not in belief:
        raise fault("piece", f"{name!r} is destroyed")
    return {"chance": belief[name].chance_in(hexes)}


def _threat(tracker: Tracker, request: protocol.Threat) -> Reply:
    ask, scenario = getattr(_asked(tracker, request), request.op), tracker.scenario
    if request.hexes is None:
        return {"grid": ask(request.piece).ravel().tolist()}
    flat = [scenario.board.flat(scenario.hex_of(each, "hexes")) for each in request.hexes]
    return {"values": ask(request.piece, hexes=np.array(flat, np.intp)).tolist()}


def _targets(tracker: Tracker, request: protocol.Targets) -> Reply:
    return {"hexes": _asked(tracker, request).targets(request.count, request.radius)}


def _scouting(tracker: Tracker, request: protocol.Scouting) -> Reply:
    return {"hexes": _asked(tracker, request).scouting(request.piece, request.count)}


def _route(tracker: Tracker, request: protocol.Route) -> Reply:
    return _asked(tracker, request).route(request.piece, request.to, request.caution)._asdict()


def _win_chance(tracker: Tracker, request: protocol.WinChance) -> Reply:
    return {"chance": tracker.win_chance()}


def _next_actions(tracker: Tracker, request: protocol.NextActions) -> Reply:
    actions = [action._asdict() for action in tracker.next_actions(request.count)]
    for action in actions:
        if request.numbered and action["piece"] is not None:
            action["piece"] = piece_id(action["piece"])
    return {"actions": actions}


def _in_sight(tracker: Tracker, request: protocol.Ground) -> Reply:
    by_class = {}
    for name, mask in tracker.in_sight(request.piece, request.hex, request.side).items():
        hexes = np.argwhere(mask).tolist()
        by_class[name] = numbered_hexes(tracker.scenario, hexes) if request.numbered else hexes
    return {"classes": by_class}


def _path_costs(tracker: Tracker, request: protocol.Ground) -> Reply:
    return {"grid": tracker.path_costs(request.piece, request.hex, request.side).ravel().tolist()}


def _reach(tracker: Tracker, request: protocol.Ground) -> Reply:
    hexes = tracker.reach(request.piece, request.hex, request.side)
    return {"hexes": numbered_values(tracker.scenario, hexes) if request.numbered else hexes}


QUESTIONS: dict[str, Callable[[Tracker, Any], Reply]] = {
    "forecast": _forecast, "sample": _sample, "chance_in": _chance_in, "exposure": _threat, "danger": _threat,
    "targets": _targets, "scouting": _scouting, "route": _route, "win_chance": _win_chance,
    "next_actions": _next_actions, "in_sight": _in_sight, "path_costs": _path_costs, "reach": _reach,
}  # fmt: skip


def check_form(tracker: Tracker, request: protocol.Request) -> None:
    """Before the request changes anything."""
    if isinstance(request, protocol.Naming) and request.numbered:
        require_numbers(tracker.scenario)
