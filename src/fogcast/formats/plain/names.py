"""From the names in a game's rows to the pieces of a scenario."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fogcast.errors import unknown
from fogcast.formats.plain.rows import EMPTY, Rows
from fogcast.formats.table import MISSING_MARKS
from fogcast.formats.words import fold
from fogcast.game import SIDES, UNKNOWN, Piece, Scenario, Side


class Cast(NamedTuple):
    scenario: Scenario  # with the pieces that joined in this game
    side: np.ndarray  # [rows] index into SIDES
    column: np.ndarray  # [rows] the piece's place in `scenario.pieces`
    carrier: np.ndarray  # [rows] likewise, or UNKNOWN


def match(text: str, names: Collection[str]) -> str | None:
    """The one among `names` that `text` is, in any letter case. A spreadsheet may have made 101.0 of 101."""
    if text in names:
        return text
    for spelling in (fold(text), fold(text).removesuffix(".0")):
        found = [name for name in names if fold(name) == spelling]
        if len(found) == 1:
            return found[0]
    return None


def choice(rows: Rows, row: int, field: str, names: Collection[str], required: bool = True) -> str | None:
    """The name in one cell. One that is not `required` may be marked as missing."""
    text = rows.words[rows[field][row]]
    name = match(text, names)
    if name is None and (required or text.lower() not in MISSING_MARKS):
        raise rows.error(row, f"{field}: {unknown(field, text, names)}")
    return name


def cast_of(scenario: Scenario, rows: Rows) -> Cast:
    sides = np.zeros(len(rows), np.intp)
    for row, _ in rows.texts("side"):
        sides[rows["side"] == rows["side"][row]] = SIDES.index(choice(rows, row, "side", SIDES))

    # Each spelling of a piece is looked up once.
    _, firsts, spelling = np.unique(rows["piece"] * np.int64(2) + sides, return_index=True, return_inverse=True)
    joining: dict[tuple[Side, str], Piece] = {}
    named = []
    for number, row in enumerate(firsts.tolist()):
        side, text = SIDES[sides[row]], rows.words[rows["piece"][row]]
        roster = scenario.rosters[side]
        name = match(text, roster.index)
        if name is None or not roster.pieces[roster.index[name]].listed:
            name = _unlisted(scenario, rows, spelling == number, side, name, joining)
        named.append((side, name))
    if joining:
        scenario = scenario.joined_by(*(joining[key] for key in sorted(joining)))
    columns = np.array([_column(scenario, side, name) for side, name in named])[spelling]
    return Cast(scenario, sides, columns, _carriers(scenario, rows, columns))


def _column(scenario: Scenario, side: Side, name: str) -> int:
    roster = scenario.rosters[side]
    return int(roster.columns[roster.index[name]])


def _unlisted(
    scenario: Scenario,
    rows: Rows,
    its_rows: np.ndarray,
    side: Side,
    earlier: str | None,
    joining: dict[tuple[Side, str], Piece],
) -> str:
    """The name of a piece that the roster does not list; `earlier` is its name, if it joined another game.

    It is added to `joining` if it is new.
    """
    roster, first = scenario.rosters[side], int(its_rows.argmax())
    text = rows.words[rows["piece"][first]]
    kinds = sorted({piece.kind for piece in (*scenario.kinds, *scenario.pieces)})
    kind = None
    for row, _ in rows.texts("kind", its_rows):
        given = choice(rows, row, "kind", kinds, required=False)
        if kind and given and given != kind:
            raise rows.error(row, f"kind: {text!r} is of kind {kind!r} in an earlier row")
        kind = kind or given

    name = earlier or match(text, [name for its_side, name in joining if its_side == side]) or text
    if earlier and kind not in (None, roster.pieces[roster.index[earlier]].kind):
        name = f"{earlier} ({kind})"
    if name not in roster.index and (side, name) not in joining:
        if kind is None:
            advice = "a piece that is not in the roster needs its `kind` in a column"
            raise rows.error(first, f"piece: {unknown('piece', text, roster.names)} ({advice})")
        joining[side, name] = scenario.newcomer(side, name, kind)
    return name


def _carriers(scenario: Scenario, rows: Rows, columns: np.ndarray) -> np.ndarray:
    carriers = np.full(len(rows), UNKNOWN)
    riding = np.flatnonzero(rows["carrier"] != EMPTY)
    if not len(riding):
        return carriers
    pairs = rows["carrier"][riding] * np.int64(len(scenario.pieces)) + columns[riding]
    _, firsts, pair = np.unique(pairs, return_index=True, return_inverse=True)
    found = []
    for row in riding[firsts].tolist():
        rider = scenario.pieces[columns[row]]
        name = choice(rows, row, "carrier", scenario.rosters[rider.side].index, required=False)
        if name is not None and name not in rider.carriers:
            raise rows.error(row, f"carrier: the scenario's `carriers` do not let {rider.name!r} ride in {name!r}")
        found.append(UNKNOWN if name is None else _column(scenario, rider.side, name))
    carriers[riding] = np.array(found)[pair]
    return carriers
