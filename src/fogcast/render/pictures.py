"""Pictures of scenarios and of beliefs."""

import io
import itertools
import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fogcast.belief import Belief
from fogcast.belief.knowledge import Perspective
from fogcast.board import Hex
from fogcast.errors import FogcastError
from fogcast.files import atomic
from fogcast.game import Piece, Scenario, other
from fogcast.render import drawing, names, style
from fogcast.render.drawing import Window
from fogcast.render.sheet import Thumbnail, contact_sheet

MOST_PANELS = 12  # more pieces than this get a sheet of thumbnails
FRAMED_CHANCE = 0.004  # a hex with more than this is kept in the picture
MOST_NUMBERED = 30  # hexes across; on a wider map their printed numbers would not fit
SIGHT_COLOURS = ("#7b2cbf", "#e36414", "#0081a7")
MISSING_GLYPH = "Glyph .* missing"  # Chinese names, in a font that lacks them

Panel = tuple[Belief, str, Hex | None, str]  # a belief, the piece to draw, its true hex, a title


def _caption(panel: Panel) -> str:
    belief, name, truth, title = panel
    piece = belief[name]
    if piece.seen:
        return f"{title}: in sight"
    verdict = f"true hex ranks {piece.rank(truth)}, at {names.percent(piece.grid[truth])}" if truth else "hidden"
    doubt = f" ({piece.alive:.0%} in play)" if piece.alive < 0.995 else ""
    return f"{title}: {verdict}{doubt}"


def _draw_panel(axes: Axes, panel: Panel, window: Window) -> None:
    belief, name, truth, _ = panel
    scenario, observation, board = belief.scenario, belief.observation, belief.scenario.board
    drawing.draw_map(axes, scenario, window)
    watched = Perspective(scenario, belief.side, belief.sight).watched(observation)
    sight_class = belief.roster.sight_class[belief.roster.index[name]]
    drawing.draw_outline(axes, board, watched[sight_class] > 0, style.SIDE_COLOURS[belief.side])
    drawing.draw_heat(axes, board, belief[name].flat)
    for side, pieces in ((belief.side, observation.own), (other(belief.side), observation.seen)):
        drawing.draw_counters(axes, scenario, side, {each: state.hex for each, state in pieces.items()})
    if truth:
        axes.plot(*board.centres[board.flat(truth)], **drawing.TRUE_HEX, zorder=6)
    axes.set_title(_caption(panel), size=10, loc="left", parse_math=False)


def _where_the_play_is(panels: Sequence[Panel]) -> Window:
    scenario = panels[0][0].scenario
    board, hexes = scenario.board, set(scenario.objective_hexes)
    for belief, name, truth, _ in panels:
        hexes.update(np.flatnonzero(belief[name].flat > FRAMED_CHANCE).tolist())
        hexes.update(board.flat(state.hex) for state in belief.observation.own.values())
        if truth:
            hexes.add(board.flat(truth))
    return Window.around(board, hexes)


def _tint(colour: str, **look: Any) -> Patch:
    return Patch(facecolor=colour + "22", edgecolor=colour, **look)


def _add_key(figure: Figure, keys: dict[str, Any], columns: int) -> None:
    look: dict[str, Any] = {"frameon": False, "columnspacing": 1, "handlelength": 1.2}
    legend = figure.legend(keys.values(), [""] * len(keys), loc="outside lower center", ncols=columns, **look)
    # Set afterwards, since Matplotlib would drop a user's name that begins with "_", and read "$" as mathematics.
    for text, name in zip(legend.get_texts(), keys):
        text.set(text=name, parse_math=False)


def heat_maps(panels: Sequence[Panel], title: str) -> Figure:
    """One heat map a panel, all framed alike on where the play is."""
    if not panels:
        raise FogcastError("no enemy piece is left to draw")
    window, first = _where_the_play_is(panels), panels[0][0]
    if len(panels) > MOST_PANELS:
        thumbnails = [Thumbnail(panel[0][panel[1]].flat, panel[2], _caption(panel)) for panel in panels]
        return contact_sheet(first, thumbnails, window, title)

    columns = min(len(panels), 3)
    rows, inches = math.ceil(len(panels) / columns), 8 if columns == 1 else 4.8
    figure = Figure((inches * columns + 0.8, min(inches * window.aspect + 0.5, 8) * rows + 0.9), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes, panel in zip(grid, panels):
        _draw_panel(axes, panel, window)
    for axes in grid[len(panels) :]:
        axes.set_axis_off()
    figure.colorbar(drawing.HEAT, ax=grid.tolist(), shrink=0.6, aspect=30, pad=0.01, format=drawing.AS_PERCENT)
    colour = style.SIDE_COLOURS[first.side]
    keys = {
        f"{first.side}'s pieces": Patch(color=colour),
        f"{first.side}'s sight": _tint(colour),
        "objective": Line2D([], [], **drawing.OBJECTIVE),
    }
    if any(truth for _, _, truth, _ in panels):
        keys["true hex"] = Line2D([], [], **drawing.TRUE_HEX)
    _add_key(figure, keys, len(keys))
    figure.suptitle(title, x=0.01, ha="left", parse_math=False)
    return figure


def piece_panel(belief: Belief, name: str, truth: Hex | None = None) -> Panel:
    return belief, name, truth, names.piece_title(belief.roster.pieces[belief.roster.index[name]])


def belief_png(belief: Belief) -> bytes:
    """What a notebook shows: the hidden pieces, or all of them if none is hidden."""
    hidden = [name for name, piece in belief.items() if not piece.seen]
    title = f"What {belief.side} believes at stage {belief.observation.stage}"
    figure = heat_maps([piece_panel(belief, name) for name in hidden or belief], title)
    buffer = io.BytesIO()
    _write(figure, buffer, "png", dpi=80)
    return buffer.getvalue()


def _draw_starts(axes: Axes, scenario: Scenario, text_size: float) -> dict[str, Any]:
    """Each piece on its hex, or in the middle of its zone. Returns what that adds to the key."""
    board, keys = scenario.board, {}
    for side, roster in scenario.rosters.items():
        places, zoned = {}, np.zeros(board.size, bool)
        for name, zone in zip(roster.names, roster.zones):
            if zone:
                places[name] = board.unflat(zone[len(zone) // 2])
            if len(zone) > 1:
                zoned[list(zone)] = True
        drawing.draw_counters(axes, scenario, side, places, text_size)
        if zoned.any():
            drawing.draw_outline(axes, board, zoned, style.SIDE_COLOURS[side], linestyles="--", linewidths=1.6)
            keys[f"{side}'s start zone"] = _tint(style.SIDE_COLOURS[side], linestyle="--")
    return keys


def _draw_sight(axes: Axes, scenario: Scenario, observer: Hex, sight: str) -> dict[str, Any]:
    """Returns what it adds to the key."""
    board, keys = scenario.board, {}
    if not board.contains(observer):
        raise FogcastError(f"hex {observer} is off the {board.rows} x {board.cols} map")
    levels = scenario.watched_by(Piece(name="eye", side="red", kind="eye"), board.flat(observer), sight)
    for name, level, colour in zip(scenario.classes, levels, itertools.cycle(SIGHT_COLOURS)):
        drawing.draw_outline(axes, board, level > 0, colour)
        keys[f"sees {name}"] = _tint(colour)
    axes.plot(*board.centres[board.flat(observer)], "o", color=style.INK, zorder=6)
    return keys


def _arrivals(scenario: Scenario) -> str:
    """A line that says which pieces come late, or nothing."""
    late = [piece for piece in scenario.pieces if piece.listed and piece.arrives > 1]
    told = [f"{piece.side} {names.piece_title(piece)} at stage {piece.arrives}" for piece in late[:4]]
    if len(late) > len(told):
        told.append(f"and {len(late) - len(told)} more")
    return f"\nArriving: {', '.join(told)}" if late else ""


def scenario_figure(scenario: Scenario, observer: Hex | None = None, sight: str = "game") -> Figure:
    """The map with the starting pieces, and what can be seen from `observer`."""
    board = scenario.board
    window, is_small = Window.around(board), max(board.rows, board.cols) <= MOST_NUMBERED
    figure = Figure((11, min(10.6 * window.aspect, 13) + 1.4), layout="compressed")
    axes = figure.subplots()
    drawing.draw_map(axes, scenario, window)
    if scenario.numbering == "printed" and is_small:
        drawing.draw_hex_numbers(axes, scenario)
    keys: dict[str, Any] = {name: Patch(color=colour) for name, colour in style.terrain_key(board).items()}
    if board.height.any():
        keys["higher"] = Patch(color=style.HIGH_GROUND)
    if board.road.any():
        keys["road"] = Line2D([], [], color=style.ROAD)
    if scenario.objectives:
        keys["objective"] = Line2D([], [], **drawing.OBJECTIVE)
    keys |= _draw_starts(axes, scenario, text_size=9 if is_small else 6)
    if observer:
        keys |= _draw_sight(axes, scenario, observer, sight)
    title = f"{scenario.name}: {board.rows} x {board.cols} hexes{_arrivals(scenario)}"
    axes.set_title(title, loc="left", parse_math=False)
    _add_key(figure, keys, min(len(keys), 8))
    return figure


def _write(figure: Figure, target: Path | io.BytesIO, kind: str, dpi: int) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        figure.savefig(target, format=kind, dpi=dpi)


def save(figure: Figure, path: Path) -> None:
    """In the format that the name's ending says, or else PNG."""
    kind = path.suffix[1:].lower()
    with atomic(path) as scratch:
        _write(figure, scratch, kind if kind in ("svg", "pdf", "jpg") else "png", dpi=110)
