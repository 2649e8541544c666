"""The largest Miaosuan scenario: a bot's tick, its memory, and importing a 450 MB replay.

    python -m benchmarks.miaosuan [FOLDER]     FOLDER holds `miaosuan-sdk/`; by default it is $FOGCAST_TEST_DATA

No real replay of that scenario is at hand, so its pieces drive at the objectives, each at the pace of its ground.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.bench import row, timed
from fogcast import Scenario, Tracker

MAP, SCENARIO = "miaosuan-sdk/maps/map_21/basic.json", "miaosuan-sdk/scenarios/2130511121.json"
TICKS = 2880
REPLAY_BYTES = 450 * 10**6


def play(data: Path, ticks: int) -> Iterator[dict]:
    """All-seeing frames. The same dictionaries come each time, changed in place."""
    content = json.loads((data / SCENARIO).read_bytes())
    scenario, rng = Scenario.from_miaosuan(data / MAP, content), np.random.default_rng(0)
    board, pieces = scenario.board, {int(piece.name): piece for piece in scenario.pieces}
    operators = [each for each in content["operators"] if not each.get("on_board")]
    passengers = [each for each in content["operators"] if each.get("on_board")]
    by_id = {each["obj_id"]: each for each in operators}
    goals = {id: int(rng.choice(scenario.objective_hexes)) for id in by_id}
    heading, arrivals = {id: each["cur_hex"] for id, each in by_id.items()}, dict.fromkeys(by_id, 0)
    for tick in range(ticks):
        for id, operator in by_id.items():
            piece = pieces[id]
            if piece.movement and tick >= arrivals[id]:
                operator["cur_hex"] = heading[id]
                movement, here = scenario.movement(piece.travel), board.flat(divmod(operator["cur_hex"], 100))
                onward = movement.steps[here] + movement.costs_to(goals[id])[board.neighbours[here]]
                side = (onward + 2 * rng.random(6)).argmin()
                heading[id] = scenario.hex_number(*board.unflat(board.neighbours[here, side]))
                arrivals[id] = tick + 60 / piece.movement * movement.unhurried.steps[here, side]
        for rider in passengers:
            rider["cur_hex"] = by_id[rider["car"]]["cur_hex"]
        scores = {
            f"{side}_remain": sum(piece.value * piece.strength for piece in roster.pieces)
            for side, roster in scenario.rosters.items()
        }
        clock = content["time"] | {"cur_step": tick}
        yield content | {"operators": operators, "passengers": passengers, "time": clock, "scores": scores}


def follow(data: Path, model: str) -> None:
    """Red's ticks, in a process of their own. It sees the enemies within three hexes' rows and columns of its own."""
    basic_data, scenario = (json.loads((data / name).read_bytes()) for name in (MAP, SCENARIO))
    start = time.perf_counter()
    tracker = Tracker.from_miaosuan({"scenario": scenario, "basic_data": basic_data, "faction": 0}, model=model)
    setup, seconds = time.perf_counter() - start, []
    for frame in play(data, TICKS):
        ours = np.array([divmod(each["cur_hex"], 100) for each in frame["operators"] if each["color"] == 0])
        near = [each for each in frame["operators"] if abs(ours - divmod(each["cur_hex"], 100)).max(axis=1).min() <= 3]
        observation = frame | {
            "operators": near,
            "passengers": [each for each in frame["passengers"] if not each["color"]],
        }
        start = time.perf_counter()
        tracker.update(observation)
        seconds.append(time.perf_counter() - start)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    figures = (f"{1e3 * each:.1f} ms" for each in np.percentile(seconds, [50, 99, 100]))
    row(f"`{model}`", f"{setup:.1f} s", *figures, f"{megabytes:.0f} MB")


def write_replay(data: Path, path: Path) -> None:
    """One list of frames, which is the harder layout."""
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.json", "w") as file,
    ):
        written = file.write(b"[")
        for number, frame in enumerate(play(data, 10**6)):
            written += file.write(b"," * bool(number) + json.dumps(frame, ensure_ascii=False).encode("gbk"))
            if written > REPLAY_BYTES:
                break
        file.write(b"]")


def main() -> None:
    data = Path(sys.argv[1] if len(sys.argv) > 1 else os.environ["FOGCAST_TEST_DATA"])
    if len(sys.argv) > 2:
        follow(data, sys.argv[2])
        return
    row("89 pieces", "setup", "median tick", "99th percentile", "longest", "process", header=True)
    for model in ("rules", "belief"):
        subprocess.run([sys.executable, "-m", "benchmarks.miaosuan", str(data), model], check=True)
    with tempfile.TemporaryDirectory() as folder:
        replay = Path(folder) / "replay.zip"
        write_replay(data, replay)
        print(
            "\nImporting 450 MB:", timed("data", "import", replay, "--board", data / MAP, "--out", Path(folder) / "d")
        )


if __name__ == "__main__":
    main()
