"""Whether an observation can belong to a game."""

from dataclasses import replace

import numpy as np

from fogcast.errors import FogcastError, unknown
from fogcast.game import SIDES, Observation, PieceState, Roster, Scenario, Side, other


def _fault(field: str, problem: object) -> FogcastError:
    return FogcastError(f"{field}: {problem}", field)


def _known(roster: Roster, name: str, field: str) -> None:
    if name not in roster.index:
        raise _fault(field, unknown("piece", name, roster.names))


def checked(scenario: Scenario, side: Side, observation: Observation, previous: Observation | None) -> Observation:
    """A copy with containers of its own, so that callers may reuse theirs. The destroyed stay so until seen."""
    board, own, enemy = scenario.board, scenario.rosters[side], scenario.rosters[other(side)]
    stage, tick = observation.stage, observation.tick
    if not 1 <= stage <= scenario.stages:
        raise _fault("stage", f"{stage} is not from 1 to {scenario.stages}")
    if previous and stage < previous.stage:
        raise _fault("stage", f"goes back from {previous.stage} to {stage}")
    if previous and stage == previous.stage and tick is not None and previous.tick is not None and tick < previous.tick:
        raise _fault("tick", f"goes back from {previous.tick} to {tick}")
    for key, roster, pieces in (("own", own, observation.own), ("seen", enemy, observation.seen)):
        for name, piece in pieces.items():
            if name not in roster.index:
                _known(roster, name, f"{key}.{name[:80]}")
            if not isinstance(piece, PieceState):
                raise _fault(f"{key}.{name}", "expected a PieceState, such as PieceState((row, col))")
            if not board.contains(piece.hex):
                raise _fault(f"{key}.{name}.hex", f"{list(piece.hex)} is off the {board.rows} x {board.cols} board")
            if piece.carrier is not None:
                _known(roster, piece.carrier, f"{key}.{name}.carrier")
    for name in observation.destroyed:
        _known(enemy, name, "destroyed")
        if name in observation.seen:
            raise _fault("destroyed", f"{name!r} is also in `seen`")
    for shooter, target in observation.shots:
        _known(enemy, shooter, "shots")
        _known(own, target, "shots")
    holders = None if observation.objectives is None else tuple(observation.objectives)
    if holders is not None and (len(holders) != len(scenario.objectives) or not {*holders} <= {*SIDES, None}):
        raise _fault("objectives", f"expected {len(scenario.objectives)} entries, each red, blue or null")
    visible = observation.visible and {
        name: _hexes(scenario, name, hexes) for name, hexes in observation.visible.items()
    }
    destroyed = {*observation.destroyed, *(previous.destroyed if previous else ())} - observation.seen.keys()
    return replace(
        observation, own=dict(observation.own), seen=dict(observation.seen), destroyed=frozenset(destroyed),
        objectives=holders, visible=visible, shots=tuple(observation.shots),
    )  # fmt: skip


def _hexes(scenario: Scenario, name: str, given: object) -> np.ndarray:
    field = f"visible.{name[:80]}"
    if name not in scenario.classes:
        raise _fault(field, unknown("sight class", name, scenario.classes))
    hexes = np.array(list(given) if isinstance(given, set | frozenset) else given)
    if hexes.size and (
        hexes.ndim != 1 or hexes.dtype.kind not in "iu" or hexes.min() < 0 or hexes.max() >= scenario.board.size
    ):
        raise _fault(
            field, f"expected flat hexes (row * {scenario.board.cols} + col) from 0 to {scenario.board.size - 1}"
        )
    return hexes
