"""From the dictionaries that a Miaosuan bot is given to a scenario and observations."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..game import SIDES, Hit, Observation, Piece, PieceState, Scenario, Shot, Side, Wound, other
from ..game.miaosuan.board import read_map
from ..game.miaosuan.fields import Record, amount, as_record, integer, section, within
from ..game.miaosuan.frame import (
    Operator,
    read_holders,
    read_judgements,
    read_operators,
    read_roadblocks,
    read_score,
    read_tick,
)
from ..game.miaosuan.kinds import fitted, kind_of
from ..game.miaosuan.scenario import given_table, make_scenario, piece_of
from ..game.pieces import MAX_STRENGTH


class Memory(NamedTuple):
    """What one tick hands to the next. Nothing in it is changed in place."""

    observation: Observation
    strengths: Mapping[str, int]  # each enemy's as last seen, less the losses that we have been told of since
    expiries: Mapping[str, float]  # the tick at which each loitering munition that we have seen runs out


def read_setup(setup_info: Mapping[str, Any]) -> tuple[Scenario, Side]:
    """`state` is not read, since it holds the enemy's view too."""
    with within("setup_info"):
        given = as_record(setup_info)
        side = SIDES[integer(given, "faction", 0, 1)]
        basic_data, content = (section(given, key, required=True) for key in ("basic_data", "scenario"))
        with within("basic_data"):
            its_map = read_map(basic_data)
        with within("see_data"):
            table = given_table(given.get("see_data"), its_map.board)
        with within("scenario"):
            scenario = make_scenario(its_map, content, table)
    # The first look of each range prepares its geometry, which is better done before the clock runs.
    for piece in scenario.rosters[side].pieces:
        for start in piece.starts:
            scenario.watched_by(piece, scenario.board.flat(start), "game")
    return scenario, side


def read_observation(
    scenario: Scenario, side: Side, given: Mapping[str, Any], memory: Memory | None
) -> tuple[Scenario, Observation, Memory]:
    """The scenario comes back as another if a new id has joined it, or the roadblocks have changed."""
    with within("miaosuan"):
        frame = as_record(given)
        operators = read_operators(frame, scenario.board)
        scenario = _brought_up_to_date(scenario, frame, operators)
        earlier = memory or Memory(Observation(1, {}), {}, {})
        memory = _next(scenario, side, frame, operators, earlier)
        for parent in _split_unseen(scenario, other(side), earlier, memory.observation):
            scenario = scenario.with_offshoot(parent)
    return scenario, memory.observation, memory


def _brought_up_to_date(scenario: Scenario, frame: Record, operators: list[Operator]) -> Scenario:
    new, successors = {}, []
    for operator in operators:
        roster = scenario.rosters[operator.side]
        known = roster.pieces[roster.index[operator.name]] if operator.name in roster.index else None
        if known is None:
            new[operator.side, operator.name] = fitted(piece_of(operator, operators), scenario.classes)
        elif not known.listed and "sub_type" in operator.given and kind_of(operator.given).name != known.kind:
            # The id was another piece's: earlier in this game, or in one of the dataset's.
            successors.append(fitted(piece_of(operator, operators), scenario.classes))
    with within("operators"):
        for successor in successors:
            scenario = scenario.recast(replace(successor, carriers=()))
        if new:
            scenario = scenario.joined_by(*new.values())
    roadblocks = read_roadblocks(frame, scenario.board)
    if roadblocks is not None and roadblocks != scenario.roadblocks:
        scenario = scenario.blocked_at(roadblocks)
    return scenario


def _next(scenario: Scenario, side: Side, frame: Record, operators: list[Operator], memory: Memory) -> Memory:
    tick, enemy, before = read_tick(frame), scenario.rosters[other(side)], memory.observation
    holders = read_holders(frame, scenario.board)
    now = Observation(
        stage=scenario.stage_of(tick),
        own=_states(scenario, side, operators),
        seen=_states(scenario, other(side), operators),
        objectives=tuple(holders.get(objective.hex) for objective in scenario.objectives) if holders else None,
        tick=tick,
        remaining=read_score(frame, other(side), "remain"),
    )
    shots, hits, wounds = _fire(scenario, side, frame) if tick != before.tick else ([], [], [])

    strengths, expiries = dict(memory.strengths), dict(memory.expiries)
    losses = [*((hit.target, hit.loss) for hit in hits), *wounds]
    for name, loss in losses:
        strengths[name] = strengths.get(name, enemy.pieces[enemy.index[name]].strength) - loss
    for operator in operators:
        if operator.side != side:
            if operator.state.strength:
                strengths[operator.name] = operator.state.strength
            ticks_left = amount(operator.given, "alive_remain_time") or 0
            if ticks_left > 0 and operator.state.carrier is None:
                expiries[operator.name] = tick + ticks_left
    # The platform never says that an enemy is destroyed.
    ended = {name for name, _ in losses if strengths[name] <= 0}
    ended |= {name for name, expiry in expiries.items() if tick >= expiry}
    destroyed = frozenset(before.destroyed).union(ended).difference(now.seen)

    if now.stage == before.stage:
        shots, hits, wounds = [*before.shots, *shots], [*before.hits, *hits], [*before.wounds, *wounds]
    now = replace(now, destroyed=destroyed, shots=tuple(shots), hits=tuple(hits), wounds=tuple(wounds))
    return Memory(now, strengths, expiries)


def _split_unseen(scenario: Scenario, enemy: Side, earlier: Memory, now: Observation) -> list[Piece]:
    """Enemies in sight that are weaker than we had them, with no fall in the score or twin beside them to say why."""
    if now.remaining is None:
        return []
    roster, before, parents = scenario.rosters[enemy], earlier.observation, []
    fall = 0 if before.remaining is None else before.remaining - now.remaining
    for name, state in now.seen.items():
        piece = roster.pieces[roster.index[name]]
        lacking = earlier.strengths.get(name, piece.strength if piece.listed else 0) - (state.strength or MAX_STRENGTH)
        if lacking > 0 and piece.kind in scenario.splitting and name not in scenario.offshoots.values():
            for twin, its_state in now.seen.items():
                is_new_here = its_state.hex == state.hex and twin != name and twin not in before.seen
                if is_new_here and roster.pieces[roster.index[twin]].kind == piece.kind:
                    lacking -= its_state.strength or 0
            if lacking * piece.value > max(fall, 0):
                parents.append(piece)
    return parents


def _states(scenario: Scenario, side: Side, operators: list[Operator]) -> dict[str, PieceState]:
    roster, states = scenario.rosters[side], {}
    for operator in operators:
        if operator.side == side:
            state = operator.state
            if state.carrier is not None and state.carrier not in roster.index:
                state = state._replace(carrier=None)
            states[operator.name] = state
    return states


def _fire(scenario: Scenario, side: Side, frame: Record) -> tuple[list[Shot], list[Hit], list[Wound]]:
    """This tick's. Only direct fire is a `Shot`, since that says that the shooter had its target in sight."""
    own, enemy = scenario.rosters[side].index, scenario.rosters[other(side)].index
    shots, hits, wounds = [], [], []
    for shooter, target, loss, is_direct, _ in read_judgements(frame):
        if target in enemy:
            if shooter in own and is_direct:
                hits.append(Hit(shooter, target, loss))
            elif loss:
                wounds.append(Wound(target, loss))
        elif target in own and shooter in enemy and is_direct:
            shots.append(Shot(shooter, target))
    return shots, hits, wounds
