"""How a game stands, as far as one side knows."""

from typing import NamedTuple

import numpy as np

from ..game import Piece, Scenario, Side, other
from .trail import Enemy, Trail

NEAR, WITHIN_A_MOVE = 2, 6  # hexes over which being close to an objective falls off


# No games may teach that it is better to be behind: these measures never count against a side.
GOOD = ("lead", "material", "forces", "pieces", "wiped out", "objectives")


class Force(NamedTuple):
    """One side's pieces. Material is value times strength."""

    whole: float  # the material that it began with
    left: float
    pieces: int  # that are left
    hexes: list[int]  # flat, of those pieces whose place we know, or once knew


def _worth(piece: Piece, strength: float, by_value: bool) -> float:
    return strength * (piece.value if by_value else 1)


def own_force(scenario: Scenario, trail: Trail, by_value: bool = True) -> Force:
    observation = trail.now(scenario)
    whole, left, count, hexes = 0.0, 0.0, 0, []
    for piece in scenario.rosters[trail.side].pieces:
        state = observation.own.get(piece.name)
        if state or piece.listed:
            whole += _worth(piece, piece.strength, by_value)
        if state:
            hexes.append(scenario.board.flat(state.hex))
        elif not piece.listed or piece.arrives <= observation.stage:
            continue
        left += _worth(piece, piece.strength if state is None or state.strength is None else state.strength, by_value)
        count += 1
    return Force(whole, left, count, hexes)


def enemy_force(scenario: Scenario, trail: Trail, by_value: bool = True) -> Force:
    observation = trail.now(scenario)
    destroyed = observation.destroyed
    whole, left, count, hexes = 0.0, 0.0, 0, []
    for piece in scenario.rosters[other(trail.side)].pieces:
        if not (piece.listed or piece.name in trail.enemies or piece.name in destroyed):
            continue  # we do not know that it exists
        whole += _worth(piece, piece.strength, by_value)
        if piece.name not in destroyed:
            known = trail.enemies.get(piece.name) or Enemy()
            strength = (piece.strength if known.strength is None else known.strength) - known.lost
            left += _worth(piece, max(strength, 1), by_value)
            count += 1
            if place := known.hex or (piece.starts and piece.starts[0]):
                hexes.append(scenario.board.flat(place))
    if by_value and observation.remaining is not None:
        left = observation.remaining
    return Force(whole, left, count, hexes)


def objectives_held(scenario: Scenario, trail: Trail, side: Side) -> float:
    """Their value."""
    return sum(goal.value for goal, holder in zip(scenario.objectives, trail.holders or ()) if holder == side)


class Judge:
    """Makes the win chance's inputs. They are ratios, so they mean the same whatever a scenario's size and values."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        values = np.array([goal.value for goal in scenario.objectives], float)
        self.objectives = float(values.sum())
        self.by_value = any(piece.value for piece in scenario.pieces if piece.listed)
        distances = scenario.board.distances_from(np.array(scenario.objective_hexes, np.intp))  # [objectives, hexes]
        shares = values / max(self.objectives, 1e-9)
        self.near, self.within_a_move = (
            (shares @ np.exp(-distances / span)).tolist() for span in (NEAR, WITHIN_A_MOVE)
        )

    def progress(self, trail: Trail) -> float:
        """The share of the game that has been played, counting half of the present stage where there is no clock."""
        now, span = trail.now(self.scenario), self.scenario.ticks_per_stage
        if now.tick is None or span is None:
            return (now.stage - 0.5) / self.scenario.stages
        return min(max(now.tick / span, 0), self.scenario.stages - 0.05) / self.scenario.stages

    def inputs(self, trail: Trail) -> dict[str, float]:
        played = self.progress(trail)
        inputs = {}
        for name, value in self._measures(trail, 1 - played).items():
            inputs[f"{name}, early"], inputs[f"{name}, late"] = value * (1 - played), value * played
        return inputs

    def _measures(self, trail: Trail, to_play: float) -> dict[str, float]:
        scenario, us, them = self.scenario, trail.side, other(trail.side)
        ours, theirs = own_force(scenario, trail, self.by_value), enemy_force(scenario, trail, self.by_value)
        now = trail.now(scenario)
        held = objectives_held(scenario, trail, us) - objectives_held(scenario, trail, them)
        # A point of material counts twice: one side loses it and the other gains it.
        material = self.by_value * (2 * (ours.left - theirs.left) - (ours.whole - theirs.whole))
        lead = held + material
        at_stake = max(self.objectives + self.by_value * (ours.left + theirs.left), 1e-9)
        for_objectives = self.objectives / at_stake
        margin = max(ours.whole + theirs.whole, 1e-9) / 25  # keeps a ratio finite when a side is wiped out
        forces = np.log((ours.left + margin) / (theirs.left + margin))
        size = max((ours.pieces + theirs.pieces) / 2, 1)
        return {
            "lead": np.arcsinh(lead / at_stake / to_play**0.5),
            "lead, in pieces": np.arcsinh(lead / at_stake * size**0.5 / to_play**0.5),
            "material": np.arcsinh(material / at_stake * size**0.5 / to_play**0.5),
            "forces": forces,
            "forces, for objectives": forces * for_objectives,
            "pieces": np.log((ours.pieces + 0.5) / (theirs.pieces + 0.5)),
            "wiped out": float(not theirs.pieces) - float(not ours.pieces),
            "objectives": held / at_stake,
            "ours near": for_objectives * sum(self.near[hex] for hex in ours.hexes) / size,
            "ours within a move": for_objectives * sum(self.within_a_move[hex] for hex in ours.hexes) / size,
            "theirs near": for_objectives * sum(self.near[hex] for hex in theirs.hexes) / size,
            "theirs within a move": for_objectives * sum(self.within_a_move[hex] for hex in theirs.hexes) / size,
            "suppressed": sum(bool(state.suppressed) for state in now.own.values()) / size,
            "aboard": sum(state.carrier is not None for state in now.own.values()) / size,
            "moves now": scenario.moves(us, now.stage) - scenario.moves(them, now.stage),
            "moves last": scenario.moves(us, scenario.stages) - scenario.moves(them, scenario.stages),
            "for objectives": for_objectives,
            "constant": 1.0,
            "red": 1.0 if us == "red" else -1.0,  # a scenario's own imbalance, which only its games can tell
        }
