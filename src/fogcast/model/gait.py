"""How pieces that travel in one way step from hex to hex."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, diags_array

from fogcast.model.habits import REST, STEP, WHOLE, Habits

RULE_COUNT = 4  # the rules count as this many recorded moves at every hex
LEAST_HALT = 0.08  # players stop at unremarkable hexes more often than the rules' walk does


@dataclass(frozen=True, eq=False)
class Gait:
    step: csc_array  # [to, from] where a moving piece goes next
    stay: np.ndarray  # [hexes] the chance that a piece does not move in a stage
    halt: np.ndarray  # [hexes] the chance that a moving piece stops here
    visits: np.ndarray  # [2, hexes] the recorded moves that began here, and that came through

    def taught(self, habits: Habits, kinds: np.ndarray) -> "Gait":
        """This gait where pieces of `kinds` never went, and theirs where they often did."""
        whole, rest = (habits.counts(kinds, leg) for leg in (WHOLE, REST))
        visits = np.stack([whole.sum(axis=1), rest.sum(axis=1)])
        stay = (whole.diagonal() + RULE_COUNT * self.stay) / (visits[0] + RULE_COUNT)
        halt = (rest.diagonal() + RULE_COUNT * np.maximum(self.halt, LEAST_HALT)) / (visits[1] + RULE_COUNT)
        steps = habits.counts(kinds, STEP).T + RULE_COUNT * self.step
        return Gait((steps @ diags_array(1 / np.maximum(steps.sum(axis=0), 1))).tocsc(), stay, halt, visits)

    @cached_property
    def hints(self) -> np.ndarray:
        """[4, hexes] for the network: whether pieces rest on a hex, and how many moves say so."""
        return np.vstack([2 * self.stay, 2 * self.halt, np.log1p(self.visits) / 3], dtype=np.float32)
