"""What the tracker takes as an observation, and what it refuses."""

from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fogcast.belief.rules import Rules
from fogcast.board import Sight
from fogcast.errors import FogcastError
from fogcast.game import Contact, Hit, Objective, Observation, Piece, PieceState, Scenario, Shot
from fogcast.live.checks import KEYS, checked
from fogcast.live.states import ATTRIBUTE_READERS
from fogcast.live.tracker import LiveTracker
from support import board_of

FIELD = Scenario(
    name="field",
    board=board_of(["." * 24] * 18),
    pieces=(
        Piece("7", "red", "tank", (15, 2), movement=2),
        Piece("41", "blue", "truck", (15, 21), movement=2),
        Piece("42", "blue", "squad", (15, 21), travel="foot", movement=1, carriers=("41",)),
    ),
    objectives=(Objective((9, 12)),),
    sights={"game": Sight(ranges={"vehicle": 2})},
    stages=8,
    numbering="miaosuan",
)
MODEL = SimpleNamespace(name="rules", predictor=Rules(FIELD))
OWN = {"7": {"hex": [15, 19]}}


def read(**fields):
    return checked(FIELD, "red", {"stage": 1, "own": OWN} | fields, None)[1]


def test_every_attribute_has_a_reader():
    assert ("hex", *ATTRIBUTE_READERS) == PieceState._fields


@pytest.mark.parametrize("number", [np.uint8, np.int8, np.uint64, np.int32, float, np.float16, np.float32, Fraction])
def test_any_type_of_whole_number_means_its_value(number):
    piece = PieceState((number(15), number(19)), strength=number(2), points=number(1), moved=number(1))
    seen = {number(42): PieceState(np.array([15, 20]).astype(number), carrier=number(41))}
    observation = Observation(number(3), {number(7): piece}, seen, tick=number(9), shots=[(number(41), number(7))])
    belief = LiveTracker(FIELD, MODEL).update(observation)
    assert repr(belief.observation.own) == repr({"7": PieceState((15, 19), 2, 1.0, moved=True)})
    assert repr(belief.observation.seen) == repr({"42": PieceState((15, 20), carrier="41")})
    assert repr((belief.observation.stage, belief.observation.tick)) == "(3, 9)"
    assert belief.observation.shots == (Shot("41", "7"),) and belief["42"].top(1) == [(15, 20, 1.0)]


@pytest.mark.parametrize("hex", [1519, "1519", np.int16(1519), 1519.0, [15, 19]])
def test_the_platforms_number_is_a_hex(hex):
    observation = read(own={7: {"hex": hex}}, contacts=[hex, {"hex": hex, "kind": "truck"}, Contact(hex)])
    assert observation.own == {"7": PieceState((15, 19))}
    assert observation.contacts == (Contact((15, 19)), Contact((15, 19), "truck"), Contact((15, 19)))


def test_hits_come_by_key_or_in_order():
    hits = [{"shooter": 7, "target": "41", "loss": 2.0}, ("7", 42, np.uint8(0)), Hit("7", "41", 1)]
    assert read(hits=hits).hits == (Hit("7", "41", 2), Hit("7", "42", 0), Hit("7", "41", 1))


MASK = np.zeros((18, 24), bool)
MASK[15, 19] = MASK[0, 1] = True


@pytest.mark.parametrize(
    "visible",
    [
        [1, 379],
        {1, 379},
        np.array([1.0, 379.0]),
        np.array([(0, 1), (15, 19)], np.uint8),
        {(0, 1), (15, 19)},
        MASK,
        MASK.ravel(),
        MASK.tolist(),
        MASK.ravel().astype(int).tolist(),
        MASK.astype(np.float32),
        MASK.ravel().astype(np.uint8) * 255,
    ],
)
def test_a_mask_means_its_hexes(visible):
    assert sorted(read(visible={"vehicle": visible}).visible["vehicle"].tolist()) == [1, 379]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"visible": {"vehicle": MASK.T}}, "visible.vehicle"),
        ({"visible": {"vehicle": MASK.ravel()[:-1].astype(int)}}, "visible.vehicle"),
        ({"visible": {"vehicle": MASK * 0.5}}, "visible.vehicle"),
        ({"visible": {"vehicle": [1.5]}}, "visible.vehicle"),
        ({"visible": {"vehicle": [np.inf]}}, "visible.vehicle"),
        ({"visible": {"vehicle": [[1, 2], [3]]}}, "visible.vehicle"),
        ({"visible": {"vehicle": [[18, 0]]}}, "visible.vehicle"),
        ({"visible": {"vehicle": range(10**30)}}, "visible.vehicle"),
        ({"visible": MASK}, "visible"),
        ({"contacts": MASK}, "contacts.0"),
        ({"contacts": MASK.ravel()}, "contacts"),
        ({"contacts": [[0, 24]]}, "contacts.0"),
        ({"contacts": [{"hex": [0, 0], "kind": "truk"}]}, "contacts.0.kind"),
        ({"contacts": [{"kind": "truck"}]}, "contacts.0.hex"),
        ({"hits": [{"shooter": "41", "target": "7", "loss": 1}]}, "hits.0.shooter"),
        ({"hits": [{"shooter": "7", "target": "41"}]}, "hits.0.loss"),
        ({"hits": [("7", "41", -1)]}, "hits.0.loss"),
        ({"shots": ["41"]}, "shots.0"),
        ({"destroyed": "41"}, "destroyed"),
        ({"stage": 1.5}, "stage"),
        ({"stage": True}, "stage"),
        ({"tick": float("nan")}, "tick"),
        ({"own": [("7", (0, 0))]}, "own"),
        ({"own": {"7": (0, 0)}}, "own.7"),
        ({"own": {"7": {"hex": [0, 0]}, 7: {"hex": [1, 1]}}}, "own.7"),
        ({"own": {"7": {"hex": [0.5, 0]}}}, "own.7.hex"),
        ({"own": {"7": {"hex": [0, 0], "moved": "no"}}}, "own.7.moved"),
        ({"own": {"7": {"hex": [0, 0], "points": float("inf")}}}, "own.7.points"),
        ({"own": {"7": {"hex": [0, 0], "carrier": 7}}}, "own.7.carrier"),
        ({"seen": {"41": {"hex": [0, 0], "strength": 10_000}}}, "seen.41.strength"),
        ({"seen": {"41": {"hex": [0, 0], "strenght": 1}}}, "seen.41.strenght"),
        ({"seen": {"50": {"hex": [0, 0]}}}, "seen.50"),
        ({"seen": {"50": {"hex": [0, 0], "kind": "boat"}}}, "seen.50.kind"),
        ({"seen": {"": {"hex": [0, 0], "kind": "truck"}}}, "seen."),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_is_refused_by_its_field(change, field):
    with pytest.raises(FogcastError) as caught:
        read(**change)
    assert caught.value.field == field and str(caught.value).startswith(field)


def test_pieces_of_either_side_join_by_their_kind():
    tracker = LiveTracker(FIELD, MODEL)
    before = tracker.update({"stage": 3, "own": {"7": {"hex": [0, 0]}}})["41"].flat
    own = {"7": {"hex": [0, 0]}, "8": {"hex": [0, 0], "kind": "squad"}}
    seen = {"50": {"hex": [0, 1], "kind": "truck"}, "51": {"hex": [0, 1], "kind": "squad", "carrier": 50}}
    belief = tracker.update({"stage": 3, "own": own, "seen": seen})
    assert set(belief) == {"41", "42", "50", "51"} and belief["50"].seen
    np.testing.assert_allclose(belief["41"].flat, before, atol=1e-6)
    assert [piece.travel for piece in tracker.scenario.rosters["red"].pieces] == ["vehicle", "foot"]
    # Once it has joined, it is followed out of sight like any other, and needs no kind.
    later = tracker.update({"stage": 5, "own": {"8": {"hex": [17, 0]}}})
    assert later["50"].chance_in((row, col) for row in range(3) for col in range(4)) > 0.99
    assert set(tracker.new_game("red").belief) == {"41", "42"}


SCRAPS = [
    None, True, 0, 1, -1, 2.0, 0.5, 7, 41, 100, 1000, 1519, 10**9, 10**400, 1e300, float("nan"), float("inf"), 1j,
    b"7", "7", "41", "truck", "red", "", (), (3, 4), [[3, 4]], {}, {"hex": (3, 4)}, np.array([3, 4]), np.array(3),
    MASK, np.uint8(200), np.array(["red"]), object(), {3, 4}, PieceState((3, 4)),
]  # fmt: skip
SOUND = Observation(3, {"7": PieceState((15, 19))}, {"41": PieceState((15, 20))})


def spoilt(key, value):
    if key in KEYS:
        return replace(SOUND, **{key: value})
    return replace(SOUND, seen={"41": SOUND.seen["41"]._replace(**{key: value})})


@pytest.mark.parametrize("key", [*KEYS, *PieceState._fields])
def test_no_value_gives_another_error_or_jams_the_game(key):
    start = LiveTracker(FIELD, MODEL)
    first = start.update(SOUND)
    for scrap in SCRAPS:
        for value in (scrap, [scrap], [scrap, scrap], [[scrap] * 3], {"vehicle": scrap}, {"vehicle": [scrap]}):
            tracker = start.copy()
            try:
                tracker.update(spoilt(key, value))
            except FogcastError as error:
                assert error.field and tracker.belief is first
            else:
                last = tracker.update(Observation(8, SOUND.own))
                assert all(abs(piece.flat.sum() - 1) < 1e-4 for piece in last.values())


@given(st.integers(0, 17), st.integers(0, 23), st.sampled_from([np.uint8, np.int8, np.int64, np.float32, float]))
def test_a_piece_is_believed_where_it_is_seen(row, col, number):
    belief = LiveTracker(FIELD, MODEL).update(spoilt("hex", np.array([row, col], number)))
    assert belief["41"].top(1) == [(row, col, 1.0)]
