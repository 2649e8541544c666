"""Play a replay to the example agent in a bundle, then to the installed package, and compare their beliefs.

core_check.py play MAP SCENARIO REPLAY BELIEFS              in the folder that holds `ai`
core_check.py compare MAP SCENARIO REPLAY BELIEFS DATASET   with the dataset that the bundle counted
"""

import json
import sys
import zipfile
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

import numpy as np

SEATS = {0: 1, 1: 11}  # by faction
PLAYED_EVERY, KEPT_EVERY = 5, 100  # ticks
MOVE = 1
TOLERANCE = 1e-4  # the two versions of NumPy round differently


def setup_info(board: str, scenario: str, faction: int) -> dict:
    basic_data, scenario_data = (json.loads(Path(path).read_bytes()) for path in (board, scenario))
    return {"scenario": scenario_data, "basic_data": basic_data, "faction": faction, "seat": SEATS[faction]}


def read_frames(replay: str) -> list[dict]:
    with zipfile.ZipFile(replay) as archive:
        frames = json.loads(archive.read(archive.namelist()[0]).decode("gbk"))
    return frames[1::PLAYED_EVERY]  # the first frame has the last one's tick


def observations(frames: list[dict], faction: int) -> Iterator[dict]:
    """A replay sees everything. A bot gets its own pieces, and the enemies that the platform says they see."""
    for frame in frames:
        own = [piece for piece in frame["operators"] if piece["color"] == faction]
        in_sight = {enemy for piece in own for enemy in piece["see_enemy_bop_ids"]}
        seen = [piece for piece in frame["operators"] if piece["obj_id"] in in_sight]
        passengers = [piece for piece in frame["passengers"] if piece["color"] == faction]
        idle = {piece["obj_id"]: {MOVE: None} for piece in own if not piece["move_path"]}
        yield frame | {"operators": own + seen, "passengers": passengers, "valid_actions": idle}


def answers(tracker, faction: int) -> dict[str, np.ndarray]:  # noqa: ANN001
    found = {
        "chances": tracker.belief.probabilities,
        "alive": tracker.belief.alive,
        "forecast": tracker.forecast().probabilities,
        "win": np.array(tracker.win_chance()),
        "actions": np.array([action.probability for action in tracker.next_actions(3)]),
        "counted": np.array(tracker.model.counted),
    }
    return {f"{name} of side {faction} at tick {tracker.observation.tick}": each for name, each in found.items()}


def play(board: str, scenario: str, replay: str, out: str) -> None:
    present = {package.name.lower(): package.version for package in distributions()}
    assert sys.version_info[:2] == (3, 10) and present == {"numpy": "1.26.2", "scipy": "1.10.1"}, present
    sys.path.insert(0, "")
    from ai import Agent

    agent, frames, kept, orders = Agent(), read_frames(replay), {}, 0
    for faction in SEATS:
        agent.setup(setup_info(board, scenario, faction))
        for number, observation in enumerate(observations(frames, faction)):
            orders += len(json.loads(json.dumps(agent.step(observation))))
            if number * PLAYED_EVERY % KEPT_EVERY == 0:
                kept |= answers(agent.tracker, faction)
        assert agent.tracker.model.counted > 0, "the bundle's counts do not fit the replays' own scenario"
        agent.reset()
    assert orders, "the agent gave no order"
    np.savez(out, **kept)
    print(f"The bundled agent played both sides on Python 3.10, and gave {orders} orders.")


def compare(board: str, scenario: str, replay: str, saved: str, dataset: str) -> None:
    from fogcast import Tracker

    frames, kept = read_frames(replay), {}
    for faction in SEATS:
        tracker = Tracker.from_miaosuan(setup_info(board, scenario, faction), replays=dataset)
        for number, observation in enumerate(observations(frames, faction)):
            tracker.update(observation)
            if number * PLAYED_EVERY % KEPT_EVERY == 0:
                kept |= answers(tracker, faction)
    bundled = dict(np.load(saved))
    assert kept.keys() == bundled.keys()
    for name, expected in kept.items():
        np.testing.assert_allclose(bundled[name], expected, rtol=0, atol=TOLERANCE, err_msg=name)
    worst = max(np.abs(bundled[name] - expected).max(initial=0) for name, expected in kept.items())
    print(f"Its {len(kept)} answers are the installed package's, to within {worst:.1e}.")


if __name__ == "__main__":
    {"play": play, "compare": compare}[sys.argv[1]](*sys.argv[2:])
