"""What the belief network reads about one enemy move: a row for each hidden piece, over its candidate hexes."""

from typing import NamedTuple

import numpy as np

from fogcast.belief.knowledge import Knowledge, Move, Perspective
from fogcast.game import other
from fogcast.model.hints import GROUND, RINGS, Hint
from fogcast.model.priors import USUAL

ORIGINS = 12  # the likeliest hexes that a piece may have come from
# Guesses at where a piece ended its move. The prediction is a mixture of these, reweighted hex by hex.
# Those from counts come twice: from the training games, and from the opponent's own earlier games.
FROM_RULES, FROM_COUNTS = ("stay", "walk", "go back", "with carrier"), ("plan", "habit now", "habit ever", *USUAL)
GUESSES = len(FROM_RULES) + 2 * len(FROM_COUNTS)
COMPONENTS = GUESSES + len(RINGS)
HINTS, CONTEXT = GROUND + len(Hint), 34 + GROUND
_EDGES = np.array([0, *RINGS], np.float32)[:, None, None]  # to compare with [origins, candidates]


class Rows(NamedTuple):
    """The network's inputs."""

    candidates: np.ndarray  # [rows, candidates] flat hexes
    components: np.ndarray  # [rows, COMPONENTS, candidates] probabilities
    hints: np.ndarray  # [rows, HINTS, candidates]
    miss: np.ndarray  # [rows, candidates] the chance that a piece there would have gone unseen
    context: np.ndarray  # [rows, CONTEXT]
    labels: np.ndarray  # [rows, 2] stage, and place in `Scenario.pieces`
    partners: np.ndarray  # [rows, 2] the rows of its mate (its carrier or passenger) and its twin, or -1


def likeliest(weights: np.ndarray, count: int) -> np.ndarray:
    """[rows, count] the hexes with most weight, in no order. Ties go to the later hex, on every platform alike."""
    # A float32 that is not negative sorts as its bits do, which leaves room below them for the index.
    keys = weights.view(np.int32).astype(np.int64) << 32 | np.arange(weights.shape[1])
    keys.partition(weights.shape[1] - count, axis=1)
    return keys[:, -count:] & 0xFFFFFFFF


def rings(
    viewer: Perspective, pieces: list[int], origins: np.ndarray, chances: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """[rows, RINGS, candidates] the chance that the piece began at each path cost from the candidate."""
    within = np.zeros((len(pieces), len(_EDGES), candidates.shape[1]), np.float32)
    for row, (piece, hexes, its_chances) in enumerate(zip(pieces, origins, chances)):
        spec, likely = viewer.enemy.pieces[piece], its_chances > 2e-3
        movement, points = viewer.scenario.movement(spec.travel).unhurried, max(spec.movement, 1)
        limit, its_candidates = points * float(RINGS[-1]), candidates[row]
        if costs := [movement.costs_from(hex, limit).take(its_candidates) for hex in hexes[likely].tolist()]:
            within[row] = its_chances[likely] @ (np.array(costs) / points <= _EDGES).astype(np.float32)
    return np.maximum(within[:, 1:] - within[:, :-1], 0) * (0.03 / _EDGES[1:, 0])


def piece_context(move: Move, now: Knowledge, piece: int) -> list[float]:
    """[23] what is known of one piece and of the game, apart from places."""
    during, viewer = move.during, now.viewer
    observation, spec, last = now.observation, viewer.enemy.pieces[piece], move.during.last.get(piece)
    fresh = np.exp(-(during.stage - last.stage) / 3) if last else 0.0
    seen = [0.0] * 8
    if last:
        state = last.state
        just_now = piece in during.sighted and state.points is not None
        seen = [
            just_now,
            just_now * (state.points or 0) / max(spec.movement, 1),
            1 - (state.strength or spec.strength) / spec.strength,
        ]
        seen += [fresh * bool(flag) for flag in (state.marching, state.concealed or state.suppressed, state.carrier)]
        seen += [piece in during.sighted and bool(flag) for flag in (state.fired, state.moved)]
    holders, enemy = observation.objectives or [None], other(viewer.side)
    return [
        *seen,
        fresh,
        piece in during.sighted,
        piece in during.seen,
        piece in move.before.sighted,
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


def partners(move: Move, now: Knowledge, piece: int, sources: np.ndarray) -> tuple[int, float, int]:
    """The piece's likeliest living carrier or passenger, the chance that they began together, and its twin; or -1."""
    roster, living = now.viewer.enemy, now.living()
    twin = next((each for each in living if each != piece and roster.kind[each] == roster.kind[piece]), -1)
    carriers = [carrier for carrier in roster.carriers[piece] if carrier in living]
    carriers = carriers or [rider for rider in living if roster.carriers[rider][:1] == (piece,)]
    if not carriers:
        return -1, 0.0, twin
    mate, together = move.companion(piece, carriers, sources)
    return mate, float(together.sum()), twin
