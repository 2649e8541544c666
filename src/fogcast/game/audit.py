"""The rules that many games break, by piece, and the misreadings of their hexes that would explain it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..board import LAYOUTS, Board
from .game import Game
from .legality import Breach, Rule, breaches
from .scenario import Scenario

SAMPLE = 12  # games with a breach, and as many without, on which other readings are tried
BATCH_STATES = 100_000
MOST_LINES = 30
MOSTLY = 0.8  # of the breaches, for a reading to be worth naming
WORDING: dict[Rule, str] = {
    "reach": "moves out of its reach",
    "immobile": "moves (its movement is 0)",
    "turn": "moves in the other side's stage",
    "terrain": "stands on terrain that it cannot enter",
    "stacking": "breaks the stacking limit",
    "carrier": "is away from its carrier",
    "entry": "enters too early or too far from its `start`",
}
Reread = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]  # rows and columns to others
REREADINGS: dict[str, Reread] = {
    "Counting rows and columns from 1 (Fogcast counts from 0)": lambda rows, cols: (rows - 1, cols - 1),
    "Swapping row and col": lambda rows, cols: (cols, rows),
    "Swapping row and col, and counting them from 1,": lambda rows, cols: (cols - 1, rows - 1),
}
Played = tuple[Scenario, Game]


class Audit:
    """`add` each game, then read `lines`. Its memory does not grow with the games."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, Rule]] = Counter()  # by piece, such as "red tank", and rule
        self._examples: dict[tuple[str, Rule], str] = {}
        self._faulty: list[Played] = []
        self._sound: list[Played] = []
        self._unchecked: list[Played] = []  # all of one scenario
        self._unchecked_states = 0

    def add(self, scenario: Scenario, game: Game) -> None:
        if self._unchecked and (scenario is not self._unchecked[0][0] or self._unchecked_states > BATCH_STATES):
            self._check()
        self._unchecked.append((scenario, game))
        self._unchecked_states += game.hexes.size

    def _check(self) -> None:
        scenario = self._unchecked[0][0]
        found = breaches(scenario, *(game for _, game in self._unchecked))
        for breach in found:
            piece = scenario.pieces[breach.column]
            subject = f"{piece.side} {piece.name}", breach.rule
            self._counts[subject] += 1
            if subject not in self._examples:
                self._examples[subject] = _example(scenario, breach)
        faulty = {breach.game for breach in found}
        for _, game in self._unchecked:
            sample = self._faulty if game.id in faulty else self._sound
            if len(sample) < SAMPLE:
                sample.append((scenario, game))
        self._unchecked, self._unchecked_states = [], 0

    def lines(self) -> list[str]:
        """One for each piece and rule, the commonest first, then what would explain them. None if all is legal."""
        if self._unchecked:
            self._check()
        lines = []
        for (name, rule), count in self._counts.most_common(MOST_LINES):
            times = "once, in" if count == 1 else f"{count:,} times, first in"
            lines.append(f"{name} {WORDING[rule]} {times} {self._examples[name, rule]}")
        if len(self._counts) > MOST_LINES:
            lines.append(f"and {len(self._counts) - MOST_LINES} more pieces and rules")
        # A platform's own files leave no doubt about how hexes are counted.
        if lines and self._faulty[0][0].numbering not in ("aagws", "miaosuan"):
            lines += self._explanations()
        return lines

    def _explanations(self) -> list[str]:
        sample = self._faulty + self._sound
        as_read = _count(sample)
        left: dict[str, float] = {}
        for name, reread in REREADINGS.items():
            # The scenario's starts may, or may not, have been written in the same way as the games.
            for starts_too in (False, True):
                reading = [_reread(*played, reread, starts_too) for played in sample]
                left[name] = min(_count(reading), left.get(name, np.inf))
        board = sample[0][0].board
        for layout in LAYOUTS:
            if layout != board.layout and board.step_cost is None:
                left[f'Setting layout = "{layout}" under [map]'] = _count(
                    _on_board(sample, replace(board, layout=layout))
                )

        fewest = min(left.values())
        if fewest > (1 - MOSTLY) * as_read:
            return ["Counting from 1 would not explain them, nor would swapping row and col, nor another layout."]
        share = "them" if fewest == 0 else "most of them"
        return [f"{name} would explain {share}." for name, count in left.items() if count == fewest]


def _count(reading: Iterable[Played | None]) -> float:
    """The breaches in the games; infinite if the reading puts a piece off the map."""
    return sum(np.inf if played is None else len(breaches(*played)) for played in reading)


def _example(scenario: Scenario, breach: Breach) -> str:
    board, piece = scenario.board, scenario.pieces[breach.column]
    origin, hex = scenario.board.unflat(breach.origin), scenario.board.unflat(breach.hex)
    start, end = (
        f"{scenario.hex_number(*place):04d}" if scenario.numbering == "printed" else str(place)
        for place in (origin, hex)
    )
    where = f"game {breach.game}, stage {breach.stage}"
    if breach.rule == "reach":
        distance = int(board.distance(breach.origin, breach.hex))
        away = "1 hex" if distance == 1 else f"{distance} hexes"
        return f"{where}: from {start} to {end}, {away} away, on {piece.movement:g} movement points"
    if breach.rule in ("immobile", "turn"):
        return f"{where}: from {start} to {end}"
    if breach.rule == "terrain":
        return f"{where}: {board.terrains[board.terrain[breach.hex]]} at {end}"
    return f"{where}: at {end}"


def _reread(scenario: Scenario, game: Game, reread: Reread, starts_too: bool) -> Played | None:
    """The game with its hexes read another way; None if one is then off the map."""
    board = scenario.board
    changing = game.hexes >= 0  # [frames, pieces]
    if not starts_too:
        starts = [board.flat(piece.starts[0]) if len(piece.starts) == 1 else -1 for piece in scenario.pieces]
        changing &= np.logical_or.accumulate(changing & (game.hexes != starts), axis=0)
    rows, cols = reread(*np.divmod(game.hexes[changing], board.cols))
    if not ((rows >= 0) & (rows < board.rows) & (cols >= 0) & (cols < board.cols)).all():
        return None
    hexes = game.hexes.copy()
    hexes[changing] = rows * board.cols + cols
    return scenario, replace(game, hexes=hexes)


def _on_board(sample: list[Played], board: Board) -> Iterator[Played]:
    """The games on another board. They share one scenario's caches, whatever pieces joined each."""
    first = sample[0][0]
    listed = first.replace(board=board, pieces=tuple(piece for piece in first.pieces if piece.listed))
    for scenario, game in sample:
        yield listed.joined_by(*scenario.pieces[len(listed.pieces) :]), game
