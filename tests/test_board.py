import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from fogcast.board import ALWAYS, UNLESS_CONCEALED, UNWATCHED, Sight, Vision
from fogcast.board.line import clear_lines
from fogcast.board.movement import Movement
from support import board_of


def test_odd_rows_are_shifted_right():
    board = board_of(["...."] * 4)
    around = lambda place: [board.unflat(hex) for hex in board.neighbours[board.flat(place)]]  # noqa: E731
    assert around((1, 1)) == [(1, 2), (0, 2), (0, 1), (1, 0), (2, 1), (2, 2)]
    assert around((2, 1)) == [(2, 2), (1, 1), (1, 0), (2, 0), (3, 0), (3, 1)]
    assert board.neighbours[0].tolist() == [1, -1, -1, -1, -1, 4]


@given(st.integers(2, 7), st.integers(2, 7))
def test_distance_is_the_fewest_steps(rows, cols):
    board = board_of(["." * cols] * rows)
    steps = shortest_path(Movement(board, "foot").graph, unweighted=True)
    np.testing.assert_array_equal(board.distances_from(np.arange(board.size)), steps)


@pytest.mark.parametrize(
    ("terrain", "heights", "clear"),
    [
        (".....", "00000", [1, 1, 1, 1, 1]),
        ("..w..", "00000", [1, 1, 1, 0, 0]),  # the wood itself is seen, and hides what is behind
        (".....", "00100", [1, 1, 1, 0, 0]),
        # From height 1, lifted to 2, the line to hex 4 is at 1 over the wood; the line to hex 3 is at 2/3.
        ("..w..", "10000", [1, 1, 1, 0, 1]),
        (".....", "09000", [1, 1, 0, 0, 0]),  # neighbours always see each other
    ],
)
def test_lines_along_a_row(terrain, heights, clear):
    assert clear_lines(board_of([terrain], [heights]), 0, 9, "hex").astype(int).tolist() == clear


def test_a_hex_that_the_line_only_touches_blocks_it():
    for middle in ("w..", ".w."):  # the line from (0, 1) to (2, 1) runs between these two
        assert not clear_lines(board_of(["...", middle, "..."]), 1, 5, "hex")[7]
    assert clear_lines(board_of(["...", "..w", "..."]), 1, 5, "hex")[7]


@given(st.integers(0, 10**6))
def test_lines_run_both_ways(seed):
    rng = np.random.default_rng(seed)
    board = board_of(
        ["".join(rng.choice(list("...wt"), 7)) for _ in range(6)],
        ["".join(rng.choice(list("0012"), 7)) for _ in range(6)],
    )
    clear = np.array([clear_lines(board, hex, 12, "hex") for hex in range(board.size)])
    np.testing.assert_array_equal(clear, clear.T)


def test_cover_and_concealment_each_halve_the_range():
    def infantry_level(distance, terrain):
        vision = Vision(board_of(["." * distance + terrain]), Sight())
        return vision.levels(0, vision.ranges, False)[1, distance]

    assert [infantry_level(distance, ".") for distance in (5, 6, 10, 11)] == [
        ALWAYS,
        UNLESS_CONCEALED,
        UNLESS_CONCEALED,
        UNWATCHED,
    ]
    assert [infantry_level(distance, "t") for distance in (2, 3, 5, 6)] == [
        ALWAYS,
        UNLESS_CONCEALED,
        UNLESS_CONCEALED,
        UNWATCHED,
    ]


def test_a_vehicle_cannot_conceal_itself_from_above():
    for height, level in (("0", UNLESS_CONCEALED), ("1", ALWAYS)):
        vision = Vision(board_of(["." * 21], [height + "0" * 20]), Sight())
        assert vision.levels(0, vision.ranges, False)[0, 20] == level


def test_movement_costs():
    board = board_of([".wt.~."], ["002800"])
    assert Movement(board, "vehicle").costs_from(0, 99).tolist() == [0, 2, 5, 6, np.inf, np.inf]
    assert Movement(board, "foot").costs_from(0, 99).tolist() == [0, 1, 2, 3, np.inf, np.inf]
    assert Movement(board, "air").costs_from(0, 99).tolist() == [0, 1, 2, 3, 4, 5]
    assert Movement(board, "vehicle", slopes=True).costs_from(0, 99).tolist()[:4] == [0, 2, 8, np.inf]
    assert Movement(board, "vehicle").costs_to(2).tolist()[:4] == [5, 3, 0, 3]
