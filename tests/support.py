"""What several test files use."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import numpy as np

from fogcast.board import TERRAIN_COST, TERRAINS, Board, Sight
from fogcast.game import Piece, Recorder, Scenario

ROOT = Path(__file__).parent.parent
SMALL = ROOT / "examples" / "crossroads.toml"


def board_of(terrain, heights=None):
    """From rows of letters: . open, w woods, t town, ~ water."""
    names = [{".": "open", "w": "woods", "t": "town", "~": "water"}[symbol] for row in terrain for symbol in row]
    height = [int(digit) for row in heights for digit in row] if heights else [0] * len(names)
    codes, costs = [TERRAINS.index(name) for name in names], [TERRAIN_COST[name] for name in names]
    return Board(len(terrain), len(terrain[0]), codes, height, [False] * len(names), costs)


def corridor(length=12, reach=2, **changes):
    """One row of open hexes, with one piece a side at its ends."""
    pieces = (
        Piece(name="r", side="red", kind="tank", start=(0, 0), movement=2),
        Piece(name="b", side="blue", kind="tank", start=(0, length - 1), movement=2),
    )
    sights = {"game": Sight(ranges={"vehicle": reach}, concealment_halves=False)}
    return Scenario(
        **{"name": "corridor", "board": board_of(["." * length]), "pieces": pieces, "sights": sights, "stages": 6}
        | changes
    )


def game_of(scenario, frames, id="g", **about):
    """From rows of (stage, each piece's flat hex)."""
    record = Recorder(scenario)
    for stage, *hexes in frames:
        record.open_stages(stage)
        record.hexes[:] = hexes
        record.frame()
    return record.game(id, **about)


def assert_same_game(first, second):
    for field in dataclasses.fields(first):
        np.testing.assert_array_equal(getattr(first, field.name), getattr(second, field.name), err_msg=field.name)


def final_state(predictor, side, observations, **start):
    state = predictor.start(side, **start)
    for observation in observations:
        state = predictor.update(state, observation)
    return state


def request_of(observation, **more):
    """An observation as the engine's `observe` request."""
    own, seen = (
        {name: piece._asdict() for name, piece in pieces.items()} for pieces in (observation.own, observation.seen)
    )
    known = {"destroyed": list(observation.destroyed), "objectives": observation.objectives}
    shots = [shot._asdict() for shot in observation.shots]
    return {"op": "observe", "stage": observation.stage, "own": own, "seen": seen, "shots": shots, **known, **more}


def run(*arguments, ok=True, **options):
    """The command line, in a process of its own. It must never show a traceback."""
    done = subprocess.run(
        [sys.executable, "-m", "fogcast", *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stderr
    return done
