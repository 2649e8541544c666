"""The latest frames of the papers' features: what a network reads, in training and in play alike."""

from dataclasses import dataclass, replace

import numpy as np

from fogcast.belief.knowledge import Perspective
from fogcast.features.papers import Frames, Layout, encode
from fogcast.game import Observation, Scenario, Side


@dataclass(frozen=True, eq=False)
class Window:
    viewer: Perspective
    layout: Layout
    length: int
    enemy_stages: bool  # whether frames of the enemy's stages stay in it; the papers have none
    observation: Observation
    latest: Frames
    earlier: tuple[Frames, ...] = ()

    @classmethod
    def empty(cls, scenario: Scenario, side: Side, sight: str, length: int, enemy_stages: bool) -> "Window":
        viewer, layout, nothing = Perspective(scenario, side, sight), Layout.of(scenario), Observation(0, {})
        return cls(viewer, layout, length, enemy_stages, nothing, encode(viewer, layout, nothing))

    def then(self, observation: Observation) -> "Window":
        frame = encode(self.viewer, self.layout, observation)
        # A shot can change an observation and no feature. Such a repeat must not push older frames out.
        if all(map(np.array_equal, reversed(frame), reversed(self.latest))):
            return replace(self, observation=observation)
        earlier, stage = self.earlier, self.observation.stage
        if stage and self.length > 1 and (self.enemy_stages or self.viewer.scenario.moves(self.viewer.side, stage)):
            earlier = (*earlier, self.latest)[1 - self.length :]
        return replace(self, observation=observation, latest=frame, earlier=earlier)

    def frames(self) -> list[Frames]:
        """[length], oldest first. A window that is not yet full repeats its first frame."""
        frames = [*self.earlier, self.latest]
        return frames[:1] * (self.length - len(frames)) + frames


def shared_frames(windows: list[Window]) -> tuple[list[Frames], np.ndarray]:
    """The distinct frames of `windows`, and [windows, length] indices into them."""
    framed = [window.frames() for window in windows]
    distinct = {id(frame): frame for frames in framed for frame in frames}
    place = {key: index for index, key in enumerate(distinct)}
    return list(distinct.values()), np.array([[place[id(frame)] for frame in frames] for frames in framed])
