"""A map on Matplotlib's axes, and what is drawn on it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import FuncFormatter

from fogcast.board import Board, Hex
from fogcast.game import Scenario, Side
from fogcast.render import names, style

HEAT = ScalarMappable(LogNorm(style.FAINTEST, 1), LinearSegmentedColormap.from_list("heat", style.HEAT))
AS_PERCENT = FuncFormatter(lambda value, _: f"{100 * value:g}%")
OBJECTIVE: dict[str, Any] = {"marker": "*", "markersize": 12, "color": "white", "markeredgecolor": style.INK, "ls": ""}
TRUE_HEX: dict[str, Any] = {"marker": "o", "markersize": 13, "mfc": "none", "mec": style.TRUTH, "mew": 2.4, "ls": ""}
MOST_LABELLED = 40  # stacks of one side; more would bury the map in text
MOST_TICKS = 16
HALF_HEX = 0.7  # from a centre to just past its corners


class Window(NamedTuple):
    """A part of the map."""

    low: np.ndarray  # [2] the least x and y
    high: np.ndarray  # [2]

    @classmethod
    def around(cls, board: Board, hexes: Iterable[int] = (), margin: float = 3) -> "Window":
        """The whole map if `hexes` is empty."""
        everywhere = board.centres[board.exists]
        chosen = list(hexes)
        points = board.centres[chosen] if chosen else everywhere
        low = np.maximum(points.min(axis=0) - margin, everywhere.min(axis=0) - HALF_HEX)
        high = np.minimum(points.max(axis=0) + margin, everywhere.max(axis=0) + HALF_HEX)
        return cls(low, high)

    @property
    def aspect(self) -> float:
        """Height over width."""
        width, height = self.high - self.low
        return float(height / width)

    def hexes(self, board: Board) -> np.ndarray:
        """The flat hexes that it touches."""
        inside = ((board.centres > self.low - 1) & (board.centres < self.high + 1)).all(axis=1)
        return np.flatnonzero(inside & board.exists)


def fill(axes: Axes, board: Board, hexes: np.ndarray, **look: Any) -> None:
    shapes: Any = board.centres[hexes, None] + style.corners(board)
    axes.add_collection(PolyCollection(shapes, **look), autolim=False)


def draw_map(axes: Axes, scenario: Scenario, window: Window) -> None:
    board = scenario.board
    shown = window.hexes(board)
    fill(axes, board, shown, facecolors=style.ground_colours(board)[shown], edgecolors="#00000014", linewidths=0.3)
    roads = list(board.centres[style.road_links(board)])
    axes.add_collection(LineCollection(roads, colors=style.ROAD, linewidths=0.9, alpha=0.7))
    axes.plot(*board.centres[scenario.objective_hexes].T, **OBJECTIVE, zorder=4)
    for axis, places, lines in zip((axes.xaxis, axes.yaxis), style.rulers(board), (board.col, board.row)):
        ticks = _round_lines(np.unique(lines[shown]), first=1 if scenario.numbering == "printed" else 0)
        axis.set_ticks(places[ticks], [names.ruler_name(scenario, line) for line in ticks])
    # After the ticks, which widen the limits.
    axes.set(xlim=(window.low[0], window.high[0]), ylim=(window.high[1], window.low[1]), aspect="equal")
    axes.tick_params(length=0, labelsize=8, colors="#666666")
    axes.spines[:].set_visible(False)


def _round_lines(lines: np.ndarray, first: int) -> np.ndarray:
    """Those of the rows or columns whose numbers, counted from `first`, are round enough to leave room."""
    every = 1 if len(lines) <= MOST_TICKS else 5 * math.ceil(len(lines) / (5 * MOST_TICKS))
    return lines[(lines + first) % every == 0]


def draw_hex_numbers(axes: Axes, scenario: Scenario) -> None:
    """In the top of each hex, as on a paper map."""
    for hex in np.flatnonzero(scenario.board.exists).tolist():
        x, y = scenario.board.centres[hex]
        text = names.place_name(scenario, hex)
        axes.text(x, y - 0.3, text, size=6, color="#555555", ha="center", va="center", in_layout=False)


def draw_outline(axes: Axes, board: Board, inside: np.ndarray, colour: str, **line: Any) -> None:
    """Tint the hexes of `inside` [hexes] bool, and draw the line around them."""
    fill(axes, board, np.flatnonzero(inside), facecolors=colour, alpha=0.09, linewidths=0)
    hexes, ways = np.nonzero(inside[:, None] & ~np.append(inside, False)[board.neighbours])
    corners = style.corners(board)
    edges = board.centres[hexes, None] + np.stack([corners[ways], corners[ways + 1]], axis=1)
    axes.add_collection(LineCollection(list(edges), colors=colour, alpha=0.7, **{"linewidths": 0.7} | line))


def draw_heat(axes: Axes, board: Board, chances: np.ndarray) -> None:
    """`chances` is [hexes]."""
    warm = np.flatnonzero(chances >= style.FAINTEST)
    fill(axes, board, warm, facecolors=HEAT.to_rgba(chances[warm]), linewidths=0, zorder=3)


def draw_counters(axes: Axes, scenario: Scenario, side: Side, places: Mapping[str, Hex], size: float = 6) -> None:
    """One counter for each hex that holds some of `side`'s pieces. `size` is the text's, in points."""
    board, roster, labels = scenario.board, scenario.rosters[side], names.counter_labels(scenario)
    stacks = defaultdict(list)
    for name, place in places.items():
        stacks[board.flat(place)].append(labels[roster.columns[roster.index[name]]])
    colour = style.SIDE_COLOURS[side]
    if len(stacks) > MOST_LABELLED:
        axes.plot(*board.centres[list(stacks)].T, "s", color=colour, markersize=4, mec="white", mew=0.4, zorder=5)
        return
    box = {"boxstyle": "round,pad=0.15", "facecolor": colour, "edgecolor": "white", "linewidth": 0.6}
    look: dict[str, Any] = {"color": "white", "size": size, "weight": "bold", "ha": "center", "va": "center"}
    for hex, stack in stacks.items():
        text = "\n".join(stack if len(stack) <= 2 else [stack[0], f"+{len(stack) - 1}"])
        x, y = board.centres[hex]
        axes.text(x, y, text, bbox=box, clip_on=True, parse_math=False, in_layout=False, zorder=5, **look)
