"""For `tracker.py`, until it calls `live.miaosuan` itself."""

from typing import Any

from fogcast.live import miaosuan


def read_observation(scenario: Any, side: Any, given: Any, previous: Any) -> Any:
    return miaosuan.read_observation(scenario, side, given, previous and miaosuan.Memory(previous, {}, {}))[:2]
