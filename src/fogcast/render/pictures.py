"""Maps and heat maps, drawn with Matplotlib."""

import io
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from fogcast.belief import Belief
from fogcast.belief.knowledge import Perspective
from fogcast.board import TERRAINS, Board, Hex
from fogcast.errors import FogcastError
from fogcast.files import atomic
from fogcast.game import Piece, Scenario, Side, other
from fogcast.render import style

_ANGLES = np.radians(30 - 60 * np.arange(7))  # corners d and d + 1 bound the edge towards neighbour d
CORNERS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1) / 3**0.5
HEAT = ScalarMappable(LogNorm(style.FAINTEST, 1), LinearSegmentedColormap.from_list("heat", style.HEAT))
TRUTH = {
    "marker": "o",
    "markersize": 13,
    "markerfacecolor": "none",
    "markeredgecolor": "#00a878",
    "markeredgewidth": 2.4,
    "linestyle": "",
}
Window = tuple[np.ndarray, np.ndarray]  # the least and the greatest x, y


def _fill(axes: Axes, board: Board, hexes: np.ndarray, **look: object) -> None:
    axes.add_collection(PolyCollection(board.centres[hexes, None] + CORNERS, **look), autolim=False)  # type: ignore[arg-type]


def _window(board: Board, hexes: Iterable[int], margin: float = 3) -> Window:
    points = board.centres[list(hexes) or slice(None)]
    return np.maximum(points.min(axis=0) - margin, -0.7), np.minimum(
        points.max(axis=0) + margin, board.centres.max(axis=0) + 0.7
    )


def _draw_map(axes: Axes, scenario: Scenario, window: Window) -> None:
    board, (low, high) = scenario.board, window
    shown = np.flatnonzero(((board.centres > low - 1) & (board.centres < high + 1)).all(axis=1))
    _fill(axes, board, shown, facecolors=style.ground_colours(board)[shown], edgecolors="#00000014", linewidths=0.3)
    axes.add_collection(
        LineCollection(list(board.centres[style.road_links(board)]), colors=style.ROAD, linewidths=0.9, alpha=0.7)
    )
    axes.plot(
        *board.centres[scenario.objective_hexes].T,
        "*",
        markersize=12,
        color="white",
        markeredgecolor=style.INK,
        zorder=4,
    )
    rows = np.unique(board.row[shown])
    rows = rows[rows % (5 if len(rows) < 70 else 10) == 0]
    axes.set_yticks(board.centres[rows * board.cols, 1], map(str, rows))
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), aspect="equal")  # after the ticks, which widen them
    axes.tick_params(length=0, labelsize=8, colors="#666666")
    axes.spines[:].set_visible(False)


def _outline(axes: Axes, board: Board, inside: np.ndarray, colour: str) -> None:
    """Tint the hexes of `inside` [hexes] bool, and draw the line around them."""
    _fill(axes, board, np.flatnonzero(inside), facecolors=colour, alpha=0.09, linewidths=0)
    hexes, ways = np.nonzero(inside[:, None] & ~np.append(inside, False)[board.neighbours])
    edges = board.centres[hexes, None] + np.stack([CORNERS[ways], CORNERS[ways + 1]], axis=1)
    axes.add_collection(LineCollection(list(edges), colors=colour, linewidths=0.7, alpha=0.7))


def _counters(axes: Axes, board: Board, places: Mapping[str, Hex], side: Side) -> None:
    stacks = defaultdict(list)
    for name, place in places.items():
        stacks[board.flat(place)].append(style.short_name(name))
    box = {"boxstyle": "round,pad=0.15", "facecolor": style.SIDE_COLOURS[side], "edgecolor": "white", "linewidth": 0.6}
    for hex, names in stacks.items():
        x, y = board.centres[hex]
        axes.text(
            x,
            y,
            "\n".join(names),
            color="white",
            size=6,
            weight="bold",
            ha="center",
            va="center",
            bbox=box,
            clip_on=True,
            parse_math=False,
            zorder=5,
        )


def _draw_belief(axes: Axes, belief: Belief, name: str, truth: Hex | None, window: Window, title: str) -> None:
    board, piece, observation = belief.scenario.board, belief[name], belief.observation
    _draw_map(axes, belief.scenario, window)
    watched = Perspective(belief.scenario, belief.side, belief.sight).watched(observation)
    _outline(
        axes, board, watched[belief.roster.sight_class[belief.roster.index[name]]] > 0, style.SIDE_COLOURS[belief.side]
    )
    warm = np.flatnonzero(piece.flat >= style.FAINTEST)
    _fill(axes, board, warm, facecolors=HEAT.to_rgba(piece.flat[warm]), linewidths=0, zorder=3)
    for side, pieces in ((belief.side, observation.own), (other(belief.side), observation.seen)):
        _counters(axes, board, {each: state.hex for each, state in pieces.items()}, side)
    if truth:
        axes.plot(*board.centres[board.flat(truth)], **TRUTH, zorder=6)  # type: ignore[arg-type]
    verdict = (
        "in sight"
        if piece.seen
        else f"true hex ranks {piece.rank(truth)}, at {piece.grid[truth]:.1%}"
        if truth
        else "hidden"
    )
    axes.set_title(f"{title}: {verdict}", size=10, loc="left", parse_math=False)


Panel = tuple[Belief, str, Hex | None, str]  # a belief, the piece to draw, its true hex, a title


def heat_maps(panels: Sequence[Panel], title: str) -> Figure:
    """One heat map a panel, all framed alike on where the play is."""
    if not panels:
        raise FogcastError("no enemy piece is left to draw")
    scenario, side = panels[0][0].scenario, panels[0][0].side
    board, hexes = scenario.board, set(scenario.objective_hexes)
    for belief, name, truth, _ in panels:
        hexes |= {*np.flatnonzero(belief[name].flat > 0.004).tolist(), *([board.flat(truth)] if truth else [])}
        hexes |= {board.flat(state.hex) for state in belief.observation.own.values()}
    window = _window(board, hexes)
    width, height = window[1] - window[0]
    columns = min(len(panels), 3 if len(panels) <= 12 else 5)
    rows, size = math.ceil(len(panels) / columns), 8 if columns == 1 else 4.8
    figure = Figure((size * columns + 0.8, min(size * height / width + 0.5, 8) * rows + 0.9), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes, (belief, name, truth, label) in zip(grid, panels):
        _draw_belief(axes, belief, name, truth, window, label)
    for axes in grid[len(panels) :]:
        axes.set_axis_off()
    figure.colorbar(
        HEAT,
        ax=grid.tolist(),
        shrink=0.6,
        aspect=30,
        pad=0.01,
        format=FuncFormatter(lambda value, _: f"{100 * value:g}%"),
    )
    colour = style.SIDE_COLOURS[side]
    keys = {
        f"{side}'s pieces": Patch(color=colour),
        f"{side}'s sight": Patch(facecolor=colour + "22", edgecolor=colour),
    } | _OBJECTIVE_KEY
    if any(truth for _, _, truth, _ in panels):
        keys["true hex"] = Line2D([], [], **TRUTH)  # type: ignore[arg-type]
    figure.legend(keys.values(), keys.keys(), loc="outside lower center", ncols=len(keys), frameon=False)
    figure.suptitle(title, x=0.01, ha="left", parse_math=False)
    return figure


_OBJECTIVE_KEY: dict = {
    "objective": Line2D([], [], marker="*", markersize=12, color="white", markeredgecolor=style.INK)
}


def belief_png(belief: Belief) -> bytes:
    """What a notebook shows: the hidden pieces, or all of them if none is hidden."""
    names = [name for name, piece in belief.items() if not piece.seen] or list(belief)
    buffer = io.BytesIO()
    title = f"What {belief.side} believes at stage {belief.observation.stage}"
    heat_maps([(belief, name, None, name) for name in names], title).savefig(buffer, format="png", dpi=80)
    return buffer.getvalue()


def scenario_figure(scenario: Scenario, observer: Hex | None = None, sight: str = "game") -> Figure:
    """The map with the starting pieces, and what can be seen from `observer`."""
    board = scenario.board
    window = _window(board, ())
    width, height = window[1] - window[0]
    figure = Figure((11, min(10.5 * height / width, 13) + 1.1), layout="constrained")
    axes = figure.subplots()
    _draw_map(axes, scenario, window)
    keys: dict = {name: Patch(color=style.TERRAIN_COLOURS[name]) for name in TERRAINS if board.has(name).any()}
    keys |= {"higher": Patch(color=style.HIGH_GROUND), "road": Line2D([], [], color=style.ROAD)} | _OBJECTIVE_KEY
    for side, roster in scenario.rosters.items():
        _counters(axes, board, {piece.name: piece.start for piece in roster.pieces if piece.start}, side)
    if observer:
        if not board.contains(observer):
            raise FogcastError(f"hex {observer} is off the {board.rows} x {board.cols} map")
        levels = scenario.watched_by(Piece(name="eye", side="red", kind="eye"), board.flat(observer), sight)
        for name, level, colour in zip(scenario.classes, levels, ("#7b2cbf", "#e36414", "#0081a7") * 3):
            _outline(axes, board, level > 0, colour)
            keys[f"sees {name}"] = Patch(facecolor=colour + "22", edgecolor=colour)
        axes.plot(*board.centres[board.flat(observer)], "o", color=style.INK, zorder=6)
    axes.set_title(f"{scenario.name}: {board.rows} x {board.cols} hexes", loc="left", parse_math=False)
    figure.legend(
        keys.values(),
        keys.keys(),
        loc="outside lower center",
        ncols=len(keys),
        frameon=False,
        columnspacing=1,
        handlelength=1.2,
    )
    return figure


def save(figure: Figure, path: Path) -> None:
    """In the format that the name's ending says, or else PNG."""
    kind = path.suffix[1:].lower()
    with atomic(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Chinese names, in a font that lacks them
        figure.savefig(scratch, format=kind if kind in ("svg", "pdf", "jpg") else "png", dpi=110)
