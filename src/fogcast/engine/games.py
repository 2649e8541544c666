"""The engine's open games and their scenarios, within a budget of memory."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from fogcast.errors import fault
from fogcast.game import Scenario, other
from fogcast.tracker import Tracker

MAX_GAMES = 2000
DEFAULT_BUDGET = 2048  # megabytes
MEGABYTE = 2**20
# What a game holds at its fullest: so many maps of four bytes a hex for each enemy, and a stage's observations.
MAPS_A_PIECE = 8
BYTES_A_PIECE = 20_000
# Only the games that were last used keep their answers, which take as much again as all the rest.
GAMES_WITH_ANSWERS = 8
# A scenario's caches of sight, path costs and reach grow with the square of the map, up to their own limits.
BYTES_A_PAIR_OF_HEXES = 16
FULLEST_CACHES = 256 * MEGABYTE

GameName = str | int


def game_bytes(tracker: Tracker) -> int:
    scenario = tracker.scenario
    enemies = len(scenario.rosters[other(tracker.side)])
    return BYTES_A_PIECE * len(scenario.pieces) + (enemies + 1) * MAPS_A_PIECE * 4 * scenario.board.size


def scenario_bytes(scenario: Scenario) -> int:
    return MEGABYTE + min(BYTES_A_PAIR_OF_HEXES * scenario.board.size**2, FULLEST_CACHES)


class Open(NamedTuple):
    tracker: Tracker
    source: Hashable  # what its own scenario was opened from; None for the engine's
    size: int  # bytes


class Games:
    """A game is charged for what it can grow to, so that one that was let in can be played to its end."""

    def __init__(self, budget: int) -> None:
        self.budget = budget  # megabytes
        self.used = 0  # bytes
        self._open: dict[GameName, Open] = {}
        self._recent: dict[GameName, None] = {}  # the least recently used first
        self._templates: dict[Hashable, Tracker] = {}  # for each scenario that some game brought
        self._users: Counter[Hashable] = Counter()
        self._idle: tuple[Hashable, Tracker] | None = None  # the last to lose its games, kept for the next game

    def __len__(self) -> int:
        return len(self._open)

    def __contains__(self, name: GameName) -> bool:
        return name in self._open

    def __getitem__(self, name: GameName) -> Open:
        if name not in self._open:
            raise fault("game", f"no game {name!r}; send `new` first")
        self._mark_used(name)
        return self._open[name]

    def _mark_used(self, name: GameName) -> None:
        self._recent.pop(name, None)
        self._recent[name] = None
        if len(self._recent) > GAMES_WITH_ANSWERS:
            oldest = next(iter(self._recent))
            del self._recent[oldest]
            self._open[oldest].tracker.drop_answers()

    def template(self, source: Hashable, load: Callable[[], Tracker]) -> Tracker:
        """Games of one scenario share its model and its caches."""
        if self._idle and self._idle[0] == source:
            return self._idle[1]
        return self._templates.get(source) or load()

    def put(self, name: GameName, tracker: Tracker, source: Hashable = None, field: str = "game") -> None:
        """Open or replace a game; past a limit, refuse and change nothing."""
        replaced = self._open.get(name)
        if replaced is None and len(self._open) >= MAX_GAMES:
            raise fault(field, f"{MAX_GAMES} games are open, which is the limit; `end` some")
        size = game_bytes(tracker)
        is_new_scenario = source is not None and source not in self._templates
        needed = size + (scenario_bytes(tracker.scenario) if is_new_scenario else 0)
        if self.used + needed - self._freed_by(replaced, source) > self.budget * MEGABYTE:
            raise fault(
                field,
                f"the budget of memory is {self.budget} MB; this game needs {needed / MEGABYTE:.1f} MB, and the "
                f"{len(self._open)} open ones {self.used / MEGABYTE:.0f} MB; `end` some, or raise --memory",
            )
        if is_new_scenario:
            self._templates[source] = tracker.new_game(tracker.side)
        self._users[source] += 1
        if replaced:
            self.end(name)
        self._open[name] = Open(tracker, source, size)
        self._mark_used(name)
        self.used += needed

    def advance(self, name: GameName, tracker: Tracker) -> None:
        """Let `tracker` take the place of an earlier point of its game."""
        game = self._open[name]
        if tracker.scenario is game.tracker.scenario:
            self._open[name] = Open(tracker, game.source, game.size)
        else:
            self.put(name, tracker, game.source)

    def _freed_by(self, game: Open | None, kept: Hashable = None) -> int:
        if game is None:
            return 0
        is_last = game.source not in (None, kept) and self._users[game.source] == 1
        return game.size + (scenario_bytes(game.tracker.scenario) if is_last else 0)

    def end(self, name: GameName) -> None:
        game = self[name]
        self.used -= self._freed_by(game)
        del self._open[name], self._recent[name]
        self._users[game.source] -= 1
        if game.source is not None and not self._users[game.source]:
            del self._users[game.source]
            self._idle = game.source, self._templates.pop(game.source)
