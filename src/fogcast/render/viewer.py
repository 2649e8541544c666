"""The replay viewer: one self-contained page. All that it shows is worked out here; its script only draws."""

import base64
import hashlib
import html
import itertools
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from fogcast.belief import Belief, Predictor, beliefs_at
from fogcast.belief.knowledge import Perspective
from fogcast.board import TERRAINS
from fogcast.evaluation.targets import LEAST_PROBABILITY, ranks
from fogcast.game import DESTROYED, SIDES, Game, Scenario, Side, observe, other
from fogcast.game.game import CARRIER, STRENGTH
from fogcast.progress import track
from fogcast.render import names, style

PAGE = Path(__file__).parent / "page"
SCRIPTS = ("replay.js", "map.js", "pieces.js", "timeline.js", "panel.js", "app.js")
MANY_PIECES = 24
CODES_PER_NAT = 2048  # a probability is stored as round(-ln p * this), which is exact to 0.03%
SURPRISING = 0.05  # a piece that comes into sight on a hex that had less than this


def _least_stored(scenario: Scenario) -> float:
    """The page shows a probability below this as "under" it. A large game keeps only what the heat map draws."""
    return style.FAINTEST / (1 if len(scenario.pieces) > MANY_PIECES else 10)


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 1)).decode()


class _Chunk:
    """One stage of one side's beliefs and sight, which the page unpacks when it gets there."""

    def __init__(self) -> None:
        self.blocks: dict[bytes, int] = {}  # each distinct one, and its offset
        self.size = 0

    def add(self, block: bytes) -> int:
        block += b"\0" * (len(block) % 2)
        if block not in self.blocks:
            self.blocks[block] = self.size
            self.size += len(block)
        return self.blocks[block]

    def add_belief(self, belief: Belief, viewer: Perspective) -> list[int]:
        """Offsets of the sight's bits, then of each piece's block of 16-bit words: a count, hexes, codes."""
        offsets = [self.add(np.packbits(viewer.watched(belief.observation) > 0, axis=1).tobytes())]
        chances = belief.probabilities
        kept = np.flatnonzero(chances >= _least_stored(belief.scenario))
        hexes = (kept % chances.shape[1]).astype("<u2")
        codes = np.rint(np.log(chances.take(kept)) * -CODES_PER_NAT).astype("<u2")
        ends = np.searchsorted(kept, np.arange(len(chances) + 1) * chances.shape[1]).tolist()
        for first, last in itertools.pairwise(ends):
            count = (last - first).to_bytes(2, "little")
            offsets.append(self.add(count + hexes[first:last].tobytes() + codes[first:last].tobytes()))
        return offsets


def _side(
    scenario: Scenario, game: Game, side: Side, predictor: Predictor, sight: str, history: Sequence[Game]
) -> dict[str, Any]:
    view, viewer = observe(scenario, game, side, sight), Perspective(scenario, side, sight)
    truth = game.hexes[:, viewer.enemy.columns]
    rank, chance = np.zeros(truth.shape, int), np.ones(truth.shape)
    chunks = [_Chunk() for _ in range(int(game.stage[-1]))]
    offsets, surprises, count = [], [], len(view.observations)
    starts = np.searchsorted(view.at_frame, np.arange(count + 1)).tolist()
    beliefs = beliefs_at(
        predictor, predictor.start(side, sight=sight, history=history), view.observations, range(count)
    )
    for belief, first, last in zip(track(beliefs, f"Predicting for {side}", count), starts, starts[1:]):
        offsets.append(chunks[belief.observation.stage - 1].add_belief(belief, viewer))
        for frame in range(first, last):
            # Under one belief, only a piece that moved can have changed its rank.
            pieces = np.flatnonzero((truth[frame] != truth[frame - 1]) | (frame == first))
            rank[frame], chance[frame] = rank[frame - 1], chance[frame - 1]
            rank[frame, pieces] = ranks(belief.probabilities[pieces], truth[frame, pieces])
            chance[frame, pieces] = belief.probabilities[pieces, truth[frame, pieces]]
        if last < len(game):
            for piece in np.flatnonzero(view.seen[last] & ~view.seen[last - 1]).tolist():
                if (
                    chance[last - 1, piece] < SURPRISING
                    and belief.probabilities[piece, truth[last, piece]] < SURPRISING
                ):
                    surprises.append(last)
    hidden = (truth != DESTROYED) & ~view.seen
    surprise = (-np.log(np.maximum(chance, LEAST_PROBABILITY)) * hidden).sum(axis=1) / np.maximum(hidden.sum(axis=1), 1)
    return {
        "enemies": viewer.enemy.columns.tolist(),
        "observation": view.at_frame.tolist(),
        "seen": view.seen.astype(int).tolist(),
        "rank": rank.tolist(),
        "code": np.rint(np.log(np.maximum(chance, LEAST_PROBABILITY)) * -CODES_PER_NAT).astype(int).tolist(),
        "surprise": surprise.round(2).tolist(),
        "surprises": sorted(set(surprises)),
        "offsets": offsets,
        "chunks": [_packed(b"".join(chunk.blocks)) for chunk in chunks],
    }


def _replay(scenario: Scenario, game: Game) -> dict[str, Any]:
    board = scenario.board
    palette, colour = np.unique(
        np.rint(style.ground_colours(board) * 255).clip(0, 255).astype(np.uint8), axis=0, return_inverse=True
    )
    return {
        "id": game.id,
        "scenario": scenario.name,
        "players": {side: game.player(side) for side in SIDES},
        "winner": game.winner,
        "rows": board.rows,
        "cols": board.cols,
        "terrains": TERRAINS,
        "terrain": board.terrain.tolist(),
        "height": board.height.tolist(),
        "road": board.road.astype(int).tolist(),
        "roads": style.road_links(board).tolist(),
        "neighbours": board.neighbours.ravel().tolist(),
        "numbers": scenario.numbering and scenario.hex_number(board.row, board.col).tolist(),
        "palette": ["#" + each.tobytes().hex() for each in palette],
        "colour": colour.ravel().tolist(),
        "style": {
            "heat": style.HEAT,
            "faintest": style.FAINTEST,
            "sides": style.SIDE_COLOURS,
            "terrain": style.TERRAIN_COLOURS,
            "road": style.ROAD,
        },
        "codesPerNat": CODES_PER_NAT,
        "leastStored": _least_stored(scenario),
        "classes": scenario.classes,
        "objectives": [
            {"hex": hex, "value": goal.value} for hex, goal in zip(scenario.objective_hexes, scenario.objectives)
        ],
        "pieces": [
            {"name": piece.name, "label": label, "side": piece.side, "travel": piece.travel}
            | {
                "strength": piece.strength,
                "carries": any(piece.name in each.carriers for each in scenario.rosters[piece.side].pieces),
            }
            | {"sightClass": scenario.classes.index(piece.seen_as)}
            for piece, label in zip(scenario.pieces, names.counter_labels(scenario))
        ],
        "columns": {side: roster.columns.tolist() for side, roster in scenario.rosters.items()},
        "turns": scenario.turns,
        "stage": game.stage.tolist(),
        "tick": None if game.tick is None else game.tick.tolist(),
        "hexes": game.hexes.tolist(),
        "strength": game.attributes[..., STRENGTH].tolist(),
        "carrier": game.attributes[..., CARRIER].tolist(),
        "holders": game.holders.tolist(),
        "shots": game.shots.tolist(),
    }


def viewer_page(
    scenario: Scenario,
    game: Game,
    predictor: Predictor,
    model: str,
    sight: str = "game",
    histories: dict[Side, list[Game]] | None = None,
) -> str:
    """`histories` gives, for a side, its player's earlier games, for the other side to use."""
    views = {
        side: _side(scenario, game, side, predictor, sight, (histories or {}).get(other(side), ())) for side in SIDES
    }
    data = _replay(scenario, game) | {"model": model, "sight": sight, "views": views}
    script, css = (
        "\n".join((PAGE / name).read_text(encoding="utf-8") for name in names) for names in (SCRIPTS, ["viewer.css"])
    )
    script = f'"use strict";\n{script}'
    return Template((PAGE / "viewer.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(game.id),
        style=css,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_packed(json.dumps(data, separators=(",", ":")).encode()),  # base64, so no name can close the tag
    )
