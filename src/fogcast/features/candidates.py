"""What the belief network reads about one enemy move: a row for each hidden piece, over its candidate hexes."""

from typing import NamedTuple

import numpy as np

from fogcast.features.evidence import Evidence, Move, Viewer
from fogcast.features.priors import USUAL
from fogcast.game import Scenario, other

ORIGINS = 12  # the likeliest hexes that a piece may have come from
RINGS = np.array([0.2, 0.4, 0.6, 0.9, 1.01, 1.2, 1.7, 2.4])  # path cost from an origin, in multiples of movement points
# Guesses at where a piece ended its move. The prediction is a mixture of these, reweighted hex by hex.
# Those from counts come twice: from the training games, and from the opponent's own earlier games.
FROM_RULES, FROM_COUNTS = ("stay", "walk", "go back", "with carrier"), ("plan", "habit now", "habit ever", *USUAL)
GUESSES = len(FROM_RULES) + 2 * len(FROM_COUNTS)
COMPONENTS = GUESSES + len(RINGS)
HINTS, CONTEXT = 26, 30


class Rows(NamedTuple):
    """The network's inputs."""

    candidates: np.ndarray  # [rows, candidates] flat hexes
    components: np.ndarray  # [rows, COMPONENTS, candidates] probabilities
    hints: np.ndarray  # [rows, HINTS, candidates]
    miss: np.ndarray  # [rows, candidates] the chance that a piece there would have gone unseen
    context: np.ndarray  # [rows, CONTEXT]
    labels: np.ndarray  # [rows, 2] stage, and place in `Scenario.pieces`
    partners: np.ndarray  # [rows, 2] the rows of its mate (its carrier or passenger) and its twin, or -1


def terrain_hints(scenario: Scenario) -> np.ndarray:
    """[6, hexes]"""
    board, goals = scenario.board, scenario.objective_hexes
    distance = board.distances_from(goals) if goals else np.full((1, board.size), 1e3)
    relief = board.height - np.where(board.neighbours >= 0, board.height[board.neighbours], board.height[:, None]).mean(
        axis=1
    )
    nearness = np.exp(-distance.min(axis=0) / 2), np.exp(-distance[0] / 10)
    return np.stack([board.cover, board.road, np.minimum(board.cost, 4) / 2, np.tanh(relief), *nearness]).astype(
        np.float32
    )


def likeliest(weights: np.ndarray, count: int) -> np.ndarray:
    """[rows, count] the hexes with most weight, in no order. Ties go to the later hex, on every platform alike."""
    # A float32 that is not negative sorts as its bits do, which leaves room below them for the index.
    keys = weights.view(np.int32).astype(np.int64) << 32 | np.arange(weights.shape[1])
    keys.partition(weights.shape[1] - count, axis=1)
    return keys[:, -count:] & 0xFFFFFFFF


def rings(
    viewer: Viewer, pieces: list[int], origins: np.ndarray, chances: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """[rows, RINGS, candidates] the chance that the piece began at each path cost from the candidate."""
    rows, count = candidates.shape
    costs = np.full((rows, origins.shape[1], count), np.inf, np.float32)
    for row, piece in enumerate(pieces):
        spec = viewer.enemy.pieces[piece]
        movement, points = viewer.scenario.movement[spec.travel], max(spec.movement, 1)
        for place in np.flatnonzero(chances[row] > 2e-3).tolist():
            movement.costs_from(int(origins[row, place]), points * RINGS[-1]).take(
                candidates[row], out=costs[row, place]
            )
        costs[row] /= points
    within = np.stack([chances[:, None] @ (costs <= edge).astype(np.float32) for edge in (0, *RINGS.tolist())], axis=1)[
        :, :, 0
    ]
    return np.maximum(np.diff(within, axis=1), 0) * (0.03 / RINGS.astype(np.float32))[:, None]


def hex_hints(
    move: Move,
    now: Evidence,
    pieces: list[int],
    sources: np.ndarray,
    origins: np.ndarray,
    mates: list[int],
    candidates: np.ndarray,
    terrain: np.ndarray,
) -> np.ndarray:
    """[rows, HINTS, candidates]. `origins` [rows] is each piece's likeliest origin; `terrain` is `terrain_hints`."""
    viewer, during = now.viewer, move.during
    scenario, board, roster = viewer.scenario, viewer.board, viewer.enemy
    hints = np.zeros((HINTS, *candidates.shape), np.float32)
    terrain.take(candidates, axis=1, out=hints[:6])
    x, y = board.centres[:, 0].take(candidates), board.centres[:, 1].take(candidates)

    def distance(hexes: list[int]) -> np.ndarray:
        """[rows, candidates] to the nearest of `hexes`, as the crow flies."""
        at = board.centres[hexes][:, :, None, None]
        return np.sqrt(((x - at[:, 0]) ** 2 + (y - at[:, 1]) ** 2).min(axis=0))

    sight_class = roster.sight_class[pieces][:, None]
    own = {name: board.flat(state.hex) for name, state in (during if during.observed else now).observation.own.items()}
    if own:
        nearest = distance(list(own.values()))
        hints[6], hints[7] = np.exp(-nearest / 2), np.exp(-nearest / 10)
        # Always under `game` sight: that is what the opponent hides from, and shoots by.
        views = [
            scenario.watched_by(viewer.own.pieces[viewer.own.index[name]], hex, "game") for name, hex in own.items()
        ]
        hints[8] = np.log1p(np.add.reduce(views, dtype=np.uint16)[sight_class, candidates])
    watched = np.pad(during.watched, ((0, 0), (0, 1)))
    hints[9] = watched[sight_class, candidates] / 2
    hints[10] = watched[sight_class[..., None], board.neighbours[candidates]] @ np.full(6, 1 / 12, np.float32)
    hints[11] = move.before.cleared[sight_class, candidates] / 2
    start = board.centres[origins]
    dx, dy = x - start[:, :1], y - start[:, 1:]
    span = np.sqrt(dx * dx + dy * dy)
    hints[12] = np.exp(-span / 4)
    hints[13] = np.tanh(10 * (hints[5] - terrain[5, origins][:, None]))
    others = sources[now.living()].sum(axis=0)[candidates] - sources[np.array(pieces)[:, None], candidates]
    hints[14] = np.sqrt(np.maximum(others, 0))
    if now.known:
        nearest = distance(list(now.known.values()))
        hints[15], hints[16] = nearest == 0, np.exp(-nearest / 4)
    holders, held_before = now.observation.objectives, move.before.observation.objectives
    enemy = other(viewer.side)
    if taken := [
        hex for hex, new, old in zip(scenario.objective_hexes, holders or (), held_before or ()) if new == enemy != old
    ]:
        hints[17] = np.exp(-distance(taken) / 2)
    for row, piece in enumerate(pieces):
        if (sighting := during.last.get(piece)) and sighting.came_from >= 0 and sighting.stage >= during.stage - 2:
            heading = board.centres[sighting.hex] - board.centres[sighting.came_from]
            hints[18, row] = (dx[row] * heading[0] + dy[row] * heading[1]) / (
                np.maximum(span[row], 1) * np.hypot(*heading)
            )
        for hint, evidence in ((19, during), (20, now)):
            # Lines of sight run both ways, so a shooter stood somewhere in view of its target.
            targets = [hex for shooter, hex in evidence.shots if shooter == piece and hex >= 0]
            if targets:
                hints[hint, row] = (
                    2.0 * (scenario.watched_by(roster.pieces[piece], targets[-1], "game")[0, candidates[row]] > 0) - 1
                )
        if twins := [hex for twin, hex in now.known.items() if roster.kind[twin] == roster.kind[piece]]:
            hints[21, row] = np.exp(-distance(twins)[row] / 2)
        if sighting and piece in during.sighted:
            # A piece that shows itself often goes back the way it came.
            hints[22, row] = np.exp(-distance([sighting.entered])[row] / 1.5)
            if sighting.state.points is not None:
                spec = roster.pieces[piece]
                costs = scenario.movement[spec.travel].costs_from(sighting.hex, max(spec.movement, 1) * RINGS[-1])
                hints[23, row] = np.clip(sighting.state.points + 0.5 - costs[candidates[row]], -2, 2) / 2
        if (mate := mates[row]) >= 0:
            likely = now.known.get(mate, int(sources[mate].argmax()))
            nearness = np.exp(-distance([likely])[row] / 2.5)
            hints[24 if mate in now.known else 25, row] = nearness * (1 if mate in now.known else sources[mate, likely])
    return hints.transpose(1, 0, 2)


def piece_context(move: Move, now: Evidence, piece: int) -> list[float]:
    """[20] what is known of one piece and of the game, apart from places."""
    during, viewer = move.during, now.viewer
    observation, spec, last = now.observation, viewer.enemy.pieces[piece], move.during.last.get(piece)
    fresh = np.exp(-(during.stage - last.stage) / 3) if last else 0.0
    seen = [0.0] * 6
    if last:
        state = last.state
        just_now = piece in during.sighted and state.points is not None
        seen = [
            just_now,
            just_now * (state.points or 0) / max(spec.movement, 1),
            1 - (state.strength or spec.strength) / spec.strength,
        ]
        seen += [fresh * bool(flag) for flag in (state.marching, state.concealed or state.suppressed, state.carrier)]
    holders, enemy = observation.objectives or [None], other(viewer.side)
    return [
        *seen,
        fresh,
        piece in during.sighted,
        piece in during.seen,
        bool(last and last.stage == during.stage and last.came_from >= 0 and move.before.last.get(piece) != last),
        during.observed,
        now.observed,
        during.stage / viewer.scenario.stages,
        (holders[0] == enemy) - (holders[0] == viewer.side),
        (holders.count(enemy) - holders.count(viewer.side)) / len(holders),
        len(observation.destroyed) / len(viewer.enemy),
        1 - len(observation.own) / max(len(viewer.own), 1) if observation.own else 0,
        len(now.known) / len(viewer.enemy),
        any(shooter == piece for shooter, _ in during.shots),
        any(shooter == piece for shooter, _ in move.before.shots),
    ]


def partners(move: Move, now: Evidence, piece: int, sources: np.ndarray) -> tuple[int, float, int]:
    """The piece's likeliest living carrier or passenger, the chance that they began together, and its twin; or -1."""
    roster, living = now.viewer.enemy, now.living()
    twin = next((each for each in living if each != piece and roster.kind[each] == roster.kind[piece]), -1)
    carriers = [carrier for carrier in roster.carriers[piece] if carrier in living]
    carriers = carriers or [rider for rider in living if roster.carriers[rider][:1] == (piece,)]
    if not carriers:
        return -1, 0.0, twin
    mate, together = move.companion(piece, carriers, sources)
    return mate, float(together.sum()), twin
