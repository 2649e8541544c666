"""What every importer hands over."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from fogcast.game import Game, Scenario


class Dropped(Exception):
    """A game that is sound but fails a quality filter; the message names the filter."""


@dataclass
class Source:
    """Games are read one at a time, so that a bad one can be skipped and memory stays flat."""

    format: str
    scenario: Scenario
    # By a label that no two share, such as a file's path. A game that brings unlisted pieces comes with its own
    # scenario, from `scenario.joined_by`.
    readers: Mapping[str, Callable[[], Game | tuple[Game, Scenario]]]
    mended: Counter[str] = field(default_factory=Counter)  # filled as games are read
    gaps: list[str] = field(default_factory=list)  # where the files disagree with each other
    notes: list[str] = field(default_factory=list)  # whole sentences, such as that a column was not used
