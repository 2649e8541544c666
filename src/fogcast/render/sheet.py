"""A sheet of small heat maps for a large roster. It is one image, since axes for each piece would take minutes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from fogcast.belief import Belief
from fogcast.belief.knowledge import Perspective
from fogcast.board import Board, Hex
from fogcast.game import other
from fogcast.render import drawing, style

DPI = 110
LONGEST_SIDE, LEAST_WIDTH = 300, 280  # of a thumbnail, in pixels; its caption needs the width
CAPTION, GAP, HEADER = 22, 10, 70  # pixels
LONGEST_CAPTION = 56  # letters
WHITE = 255
HEX_RADIUS = 0.58


class Thumbnail(NamedTuple):
    chances: np.ndarray  # [hexes]
    truth: Hex | None
    caption: str


def _hex_at_pixels(board: Board, window: drawing.Window, scale: float) -> np.ndarray:
    """[height, width] the flat hex under each pixel; `board.size` where there is none."""
    xs, ys = (np.arange(low, high, 1 / scale) for low, high in zip(window.low, window.high))
    pixels = np.stack(np.meshgrid(xs, ys), axis=-1)
    return KDTree(board.centres).query(pixels, distance_upper_bound=HEX_RADIUS)[1]


def _backdrop(belief: Belief) -> np.ndarray:
    """[hexes + 1, 4] RGBA bytes: the ground, shaded out of sight, with the pieces on it; last, the paper."""
    board, observation = belief.scenario.board, belief.observation
    watched = Perspective(belief.scenario, belief.side, belief.sight).watched(observation).any(axis=0)
    colours = style.ground_colours(board) * np.where(watched, 1, 0.88)[:, None]
    for side, pieces in ((belief.side, observation.own), (other(belief.side), observation.seen)):
        colours[[board.flat(state.hex) for state in pieces.values()]] = style.rgb(style.SIDE_COLOURS[side])
    colours[~board.exists] = 1
    opaque_with_paper = np.pad(colours.clip(0, 1), (0, 1), constant_values=1)
    return np.rint(opaque_with_paper * WHITE).astype(np.uint8)


def contact_sheet(belief: Belief, thumbnails: Sequence[Thumbnail], window: drawing.Window, title: str) -> Figure:
    """All of them are drawn over what `belief`'s side sees."""
    board = belief.scenario.board
    scale = LONGEST_SIDE / float((window.high - window.low).max())  # pixels a hex
    hex_at, backdrop = _hex_at_pixels(board, window, scale), _backdrop(belief)
    height, width = hex_at.shape
    cell_width, cell_height = max(width, LEAST_WIDTH) + GAP, height + CAPTION
    columns = max(4, math.ceil(math.sqrt(len(thumbnails) * cell_height / cell_width)))
    rows = math.ceil(len(thumbnails) / columns)
    sheet = np.full((HEADER + rows * cell_height + GAP, GAP + columns * cell_width, 4), WHITE, np.uint8)

    figure = Figure((sheet.shape[1] / DPI, sheet.shape[0] / DPI))
    axes = figure.add_axes((0, 0, 1, 1))
    true_points = []
    for number, (chances, truth, caption) in enumerate(thumbnails):
        left = GAP + number % columns * cell_width
        top = HEADER + CAPTION + number // columns * cell_height
        colours, warm = backdrop.copy(), np.flatnonzero(chances >= style.FAINTEST)
        colours[warm] = drawing.HEAT.to_rgba(chances[warm], bytes=True)
        sheet[top : top + height, left : left + width] = colours[hex_at]
        shortened = caption if len(caption) <= LONGEST_CAPTION else "…" + caption[1 - LONGEST_CAPTION :]
        axes.text(left, top - 5, shortened, size=6.5, parse_math=False)
        if truth:
            true_points.append((board.centres[board.flat(truth)] - window.low) * scale + (left, top))

    axes.imshow(sheet, interpolation="none")
    axes.plot(*np.reshape(true_points, (-1, 2)).T, **drawing.TRUE_HEX, scalex=False, scaley=False)
    axes.text(GAP, 26, title + ("; a green ring is the true hex" if true_points else ""), size=11, parse_math=False)
    axes.set_axis_off()
    bar = axes.inset_axes((GAP + 20, 38, LEAST_WIDTH, 10), transform=axes.transData)
    figure.colorbar(drawing.HEAT, cax=bar, orientation="horizontal", format=drawing.AS_PERCENT)
    bar.tick_params(labelsize=7)
    return figure
