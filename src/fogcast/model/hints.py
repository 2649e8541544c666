"""What the belief network reads about each candidate hex, beside the guesses that it weighs."""

from enum import IntEnum

import numpy as np

from fogcast.belief.knowledge import Knowledge, Move
from fogcast.game import Scenario, other

RINGS = np.array([0.2, 0.4, 0.6, 0.9, 1.01, 1.2, 1.7, 2.4])  # path cost from an origin, in multiples of movement points
GROUND = 12  # hints that are the same at every moment: `terrain_hints`, then `Gait.hints`


class Hint(IntEnum):
    """Those that change with the game, in the order that saved models read them."""

    EAST = 0  # of its likeliest origin
    SOUTH = 1
    ADJACENT = 2  # to that origin
    CLIMB = 3
    NEAR_HIDDEN_MATE = 4
    PEEK = 5  # a step from where it could fire at us
    BESIDE_US = 6
    NEAR_US = 7
    THREAT = 8  # how many of our pieces could see it
    WATCHED = 9  # during its move
    WATCHED_AROUND = 10
    CLEARED = 11  # in the stage before
    NEAR_ORIGIN = 12
    PROGRESS = 13  # towards the main objective
    FRIENDS = 14  # other hidden pieces that began here
    ON_KNOWN = 15  # a friend whose hex we know
    NEAR_KNOWN = 16
    NEAR_TAKEN = 17  # an objective that changed hands
    AHEAD = 18  # on the heading that it was seen with
    FIRED_DURING = 19  # in view of what it shot at
    FIRED_AFTER = 20
    NEAR_TWIN = 21
    NEAR_ENTRY = 22  # where it came into sight
    POINTS_LEFT = 23
    NEAR_KNOWN_MATE = 24


def terrain_hints(scenario: Scenario) -> np.ndarray:
    """[8, hexes]"""
    board, goals = scenario.board, scenario.objective_hexes
    distance = board.distances_from(goals) if goals else np.full((1, board.size), 1e3)
    relief = board.height - np.where(board.neighbours >= 0, board.height[board.neighbours], board.height[:, None]).mean(
        axis=1
    )
    lesser = distance[1:].min(axis=0, initial=1000)  # the first objective is taken for the main one
    nearness = np.exp(-distance.min(axis=0) / 2), 2 * np.exp(-distance[0] / 3), 2 * np.exp(-lesser / 6)
    ground = board.cover, board.road, np.minimum(board.cost, 4) / 2, np.tanh(relief)
    return np.stack([np.exp(-distance[0] / 10), *nearness, *ground], dtype=np.float32)


def hex_hints(
    move: Move,
    now: Knowledge,
    pieces: list[int],
    sources: np.ndarray,
    origins: np.ndarray,
    mates: list[int],
    candidates: np.ndarray,
    terrain: np.ndarray,
) -> np.ndarray:
    """[rows, Hint, candidates]. `origins` [rows] is each piece's likeliest origin; `terrain` is `terrain_hints`."""
    viewer, during = now.viewer, move.during
    scenario, board, roster = viewer.scenario, viewer.board, viewer.enemy
    hints = np.zeros((len(Hint), *candidates.shape), np.float32)
    x, y = board.centres[:, 0].take(candidates), board.centres[:, 1].take(candidates)

    def distance(hexes: list[int], rows: int | slice = slice(None)) -> np.ndarray:
        """[rows, candidates], or [candidates] for one row, to the nearest of `hexes`, as the crow flies."""
        east, south = board.centres.take(hexes, axis=0).T
        squares = np.subtract.outer(east, x[rows]) ** 2 + np.subtract.outer(south, y[rows]) ** 2
        return np.sqrt(squares.min(axis=0))

    # Places in an array of [classes, hexes], for each row's class.
    offset, around = roster.sight_class[pieces][:, None] * board.size, board.neighbours.take(candidates, axis=0)
    cells, on_board = offset + candidates, around >= 0
    own = {name: board.flat(state.hex) for name, state in (during if during.observed else now).observation.own.items()}
    if own:
        nearest = distance(list(own.values()))
        hints[Hint.BESIDE_US], hints[Hint.NEAR_US] = np.exp(-nearest / 2), np.exp(-nearest / 10)
        # Always under `game` sight: that is what the opponent hides from, and shoots by.
        views = [
            scenario.watched_by(viewer.own.pieces[viewer.own.index[name]], hex, "game") for name, hex in own.items()
        ]
        threat = np.add.reduce(views, dtype=np.uint16)
        hints[Hint.THREAT] = np.log1p(threat.take(cells))
        hints[Hint.PEEK] = ((threat[0] > 0).take(around) & on_board) @ np.full(6, 1 / 3, np.float32)
    hints[Hint.WATCHED] = during.watched.take(cells) / 2
    watched_around = during.watched.take(offset[..., None] + around) * on_board
    hints[Hint.WATCHED_AROUND] = watched_around @ np.full(6, 1 / 12, np.float32)
    hints[Hint.CLEARED] = move.before.cleared.take(cells) / 2
    start = board.centres[origins]
    dx, dy = x - start[:, :1], y - start[:, 1:]
    span = np.sqrt(dx * dx + dy * dy)
    hints[Hint.NEAR_ORIGIN] = np.exp(-span / 4)
    hints[Hint.PROGRESS] = np.tanh(10 * (terrain[0].take(candidates) - terrain[0, origins][:, None]))
    hints[Hint.EAST], hints[Hint.SOUTH] = np.tanh(dx / 4), np.tanh(dy / 4)
    hints[Hint.ADJACENT] = (np.abs(span - 1) < 0.1) * 2 * sources[pieces, origins][:, None]
    hints[Hint.CLIMB] = np.tanh((board.height.take(candidates) - board.height[origins][:, None]) / 2)
    others = sources[now.living()].sum(axis=0)[candidates] - sources[np.array(pieces)[:, None], candidates]
    hints[Hint.FRIENDS] = np.sqrt(np.maximum(others, 0))
    if now.known:
        nearest = distance(list(now.known.values()))
        hints[Hint.ON_KNOWN], hints[Hint.NEAR_KNOWN] = nearest == 0, np.exp(-nearest / 4)
    holders, held_before = now.observation.objectives, move.before.observation.objectives
    enemy = other(viewer.side)
    if taken := [
        hex for hex, new, old in zip(scenario.objective_hexes, holders or (), held_before or ()) if new == enemy != old
    ]:
        hints[Hint.NEAR_TAKEN] = np.exp(-distance(taken) / 2)
    for row, piece in enumerate(pieces):
        if (sighting := during.last.get(piece)) and sighting.came_from >= 0 and sighting.stage >= during.stage - 2:
            heading = board.centres[sighting.hex] - board.centres[sighting.came_from]
            hints[Hint.AHEAD, row] = (dx[row] * heading[0] + dy[row] * heading[1]) / (
                np.maximum(span[row], 1) * np.hypot(*heading)
            )
        for hint, evidence in ((Hint.FIRED_DURING, during), (Hint.FIRED_AFTER, now)):
            # Lines of sight run both ways, so a shooter stood somewhere in view of its target.
            targets = [hex for shooter, hex in evidence.shots if shooter == piece and hex >= 0]
            if targets:
                hints[hint, row] = (
                    2.0 * (scenario.watched_by(roster.pieces[piece], targets[-1], "game")[0, candidates[row]] > 0) - 1
                )
        if twins := [hex for twin, hex in now.known.items() if roster.kind[twin] == roster.kind[piece]]:
            hints[Hint.NEAR_TWIN, row] = np.exp(-distance(twins, row) / 2)
        if sighting and piece in during.sighted:
            # A piece that shows itself often goes back the way it came.
            hints[Hint.NEAR_ENTRY, row] = np.exp(-distance([sighting.entered], row) / 1.5)
            if sighting.state.points is not None:
                spec = roster.pieces[piece]
                costs = scenario.movement(spec.travel).unhurried.costs_from(
                    sighting.hex, max(spec.movement, 1) * RINGS[-1]
                )
                hints[Hint.POINTS_LEFT, row] = np.clip(sighting.state.points + 0.5 - costs[candidates[row]], -2, 2) / 2
        if (mate := mates[row]) >= 0:
            likely = now.known.get(mate, int(sources[mate].argmax()))
            nearness = np.exp(-distance([likely], row) / 2.5)
            hints[Hint.NEAR_KNOWN_MATE if mate in now.known else Hint.NEAR_HIDDEN_MATE, row] = nearness * (
                1 if mate in now.known else sources[mate, likely]
            )
    return hints.transpose(1, 0, 2)
