"""Random scenarios, to train and test on maps that nobody has seen."""

from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from fogcast.board import LAYOUTS, MAX_SIDE, Board, Hex, Sight
from fogcast.board.grid import Grid
from fogcast.board.movement import Movement
from fogcast.errors import fault, unknown
from fogcast.game import SIDES, Objective, Piece, Scenario, Side
from fogcast.simulator.dice import seed_from
from fogcast.simulator.maps import nearest_hex, random_board

Bounds = int | tuple[int, int]  # a number, or the least and the most
Turns = Literal["alternating", "simultaneous", "real-time"]
TURNS: tuple[Turns, ...] = get_args(Turns)
TURNS_SHARES = (0.6, 0.2, 0.2)
# How common each kind is in a force. Most carriers bring a squad of infantry too.
KIND_SHARES = {"tank": 0.38, "ifv": 0.38, "scout": 0.08, "infantry": 0.08, "gun": 0.04, "helicopter": 0.04}


def random_scenario(
    seed: int | str = 0,
    *,
    size: Bounds = (15, 100),
    pieces: Bounds = (2, 40),
    objectives: Bounds = (1, 7),
    stages: Bounds = (10, 30),
    turns: Turns | None = None,
) -> Scenario:
    """The same for the same arguments. `size` is hexes a side, and `pieces` is for each side.

    Within bounds, small numbers are likelier than large ones. `stages` are halved where both sides move in each,
    as far as the bounds allow.
    """
    rng = np.random.default_rng(seed_from(seed))
    if turns is not None and turns not in TURNS:
        raise unknown("turns", turns, TURNS, "turns")
    way = turns or TURNS[rng.choice(len(TURNS), p=TURNS_SHARES)]
    rows = _draw(rng, "size", size, 8, MAX_SIDE)
    cols = _near(rng, rows, size, 0.3)
    grid = Grid(rows, cols, layout=LAYOUTS[rng.choice(len(LAYOUTS), p=(0.4, 0.2, 0.2, 0.2))])
    speed = int(np.clip(round(rng.normal(min(3 + min(rows, cols) / 14, 6), 1.2)), 3, 8))
    bases, goals = _places(grid, speed, _draw(rng, "objectives", objectives, 1, 20), rng)
    board = random_board(grid, bases, goals, rng)

    stage_count = _draw(rng, "stages", stages, 1, 1000)
    if way != "alternating":
        stage_count = max(stage_count // 2, int(np.min(stages)))
    stacking = int(rng.choice([1, 2, 2, 3, 4])) if rng.random() < 0.25 else None
    far = int(rng.integers(3, 10) if rng.random() < 0.35 else rng.integers(10, 26))
    force = _draw(rng, "pieces", pieces, 1, 100)
    patterns = _patterns(speed, far, rng)
    roster: list[Piece] = []
    for side, base in zip(SIDES, bases):
        listed = _force(side, force, patterns, rng)
        roster += _deployed(listed, board, base, stacking, stage_count, rng)
        force = force if rng.random() < 0.6 else _near(rng, force, pieces, 0.25)
    values = [80, *rng.choice([30, 50, 50, 80], len(goals) - 1).tolist()]
    return Scenario(
        name=f"Random {seed}",
        board=board,
        pieces=tuple(roster),
        objectives=tuple(Objective(board.unflat(hex), value) for hex, value in zip(goals, values)),
        stages=stage_count,
        turns=("both",) if way != "alternating" else SIDES if rng.random() < 0.7 else SIDES[::-1],
        ticks_per_stage=int(rng.choice([30, 60, 60, 100])) if way == "real-time" else None,
        slopes=bool(rng.random() < 0.25),
        marching=float(rng.choice([0.5, 0.5, 0.5, 0.75, 1])),
        stacking=stacking,
        sights={"game": _sight(far, rng)},
        contact=max(stage_count // 3, 1),
    )


def _draw(rng: np.random.Generator, field: str, bounds: Bounds, least: int, most: int) -> int:
    """Evenly on a logarithmic scale."""
    low, high = bounds if isinstance(bounds, tuple | list) else (bounds, bounds)
    if not least <= low <= high <= most:
        raise fault(field, f"expected a number, or the least and the most, from {least} to {most}")
    return int(np.clip(np.exp(rng.uniform(np.log(low), np.log(high + 1))), low, high))


def _near(rng: np.random.Generator, number: int, bounds: Bounds, spread: float) -> int:
    return int(np.clip(round(number * np.exp(rng.normal(0, spread))), np.min(bounds), np.max(bounds)))


def _places(grid: Grid, speed: int, count: int, rng: np.random.Generator) -> tuple[list[int], list[int]]:
    """The sides' bases, facing each other a few moves from the middle, and `count` objectives between them."""
    extent = grid.centres.max(axis=0)
    angle = rng.uniform(0, 2 * np.pi)
    along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    middle = extent * rng.uniform(0.42, 0.58, 2)
    gap = speed * rng.uniform(2.2, 4.5)
    bases = []
    for direction in (-1, 1):
        point = middle + gap * (direction * along * rng.uniform(0.8, 1.2) + across * rng.normal(0, 0.15))
        bases.append(nearest_hex(grid, np.clip(point, 1, extent - 1)))
    gap = min(gap, float(grid.distance(*bases)) / 2)
    goals: list[int] = []
    spread = gap * rng.uniform(0.2, 0.5)
    while len(goals) < count:
        scale = spread if goals else spread / 3
        point = middle + scale * (along * rng.normal(0, 0.7) + across * rng.normal(0, 1.2))
        hex = nearest_hex(grid, np.clip(point, 1, extent - 1))
        if hex in goals or hex in bases:
            spread += 0.5
        else:
            goals.append(hex)
    return bases, goals


def _sight(far: int, rng: np.random.Generator) -> Sight:
    halved: Any = rng.choice(["target", "observer", "neither"], p=(0.7, 0.1, 0.2)).item()
    return Sight(
        ranges={"vehicle": far, "infantry": max(round(far * rng.uniform(0.35, 0.9)), 2)},
        halved_by_cover_at=halved,
        concealment_halves=bool(rng.random() < 0.75),
        hides_passengers=bool(rng.random() < 0.5),
    )


def _patterns(speed: int, far: int, rng: np.random.Generator) -> dict[str, Piece]:
    """One piece of each kind."""
    strength = int(rng.choice([2, 3, 3, 3, 4, 5]))
    pace = int(rng.integers(1, min(speed, 4)))
    traits: dict[str, dict[str, Any]] = {
        "tank": {"movement": speed, "value": 10},
        "ifv": {"movement": int(np.clip(speed + rng.integers(-1, 2), 3, 8)), "value": 7},
        "scout": {"movement": min(speed + 2, 8), "value": 5, "ranges": {"vehicle": min(far + far // 2, 25)}},
        "infantry": {"movement": pace, "value": 4, "travel": "foot", "seen_as": "infantry"},
        "gun": {"movement": 0, "value": 6},
        "helicopter": {"movement": speed + 4, "value": 10, "travel": "air"},
    }
    return {kind: Piece(kind, "red", kind, strength=strength, **each) for kind, each in traits.items()}


def _force(side: Side, count: int, patterns: dict[str, Piece], rng: np.random.Generator) -> list[Piece]:
    """`count` pieces, not yet placed, with those of a kind together and passengers last."""
    force: list[Piece] = []

    def add(kind: str, *carriers: str) -> None:
        number = 1 + sum(piece.kind == kind for piece in force)
        force.append(replace(patterns[kind], name=f"{kind}{number}", side=side, carriers=carriers))

    while len(force) < count:
        add(rng.choice(list(KIND_SHARES), p=list(KIND_SHARES.values())).item() if force else "tank")
        if force[-1].kind == "ifv" and len(force) < count and rng.random() < 0.85:
            add("infantry", force[-1].name)
    force.sort(key=lambda piece: (bool(piece.carriers), list(KIND_SHARES).index(piece.kind)))
    if rng.random() < 0.5:  # any carrier will take any passenger
        carriers = [piece.name for piece in force if piece.kind == "ifv"]
        for place, piece in enumerate(force):
            if piece.carriers:
                force[place] = replace(piece, carriers=tuple(dict.fromkeys([*piece.carriers, *carriers])))
    return force


def _deployed(
    force: list[Piece], board: Board, base: int, stacking: int | None, stages: int, rng: np.random.Generator
) -> list[Piece]:
    """With starts around `base`: known hexes or one zone, and perhaps a later arrival."""
    from_base = Movement(board, "vehicle").costs_from(base)
    room = min(int(len(force) * rng.uniform(1.2, 3)) + 2, int(np.isfinite(from_base).sum()))
    area = [board.unflat(hex) for hex in np.argsort(from_base, kind="stable")[:room]]
    zoned, reinforced = rng.random() < 0.15, rng.random() < 0.15
    free: list[Hex] = [area[index] for index in rng.permutation(room)] * (stacking or len(force))
    placed: dict[str, Piece] = {}
    for piece in force:
        if piece.carriers:
            carrier = placed[piece.carriers[0]]
            placed[piece.name] = replace(piece, start=carrier.start, arrives=carrier.arrives)
        else:
            late = reinforced and placed and rng.random() < 0.35
            arrives = int(rng.integers(2, max(stages // 2, 2) + 1)) if late else 1
            start = tuple(area) if zoned or not free else free.pop()
            placed[piece.name] = replace(piece, start=start, arrives=min(arrives, stages))
    return list(placed.values())
