"""What pieces, hexes and chances are called, in pictures, pages and tables alike."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from fogcast.game import Piece, Scenario

USUAL_LETTERS = {"tank": "T", "ifv": "V", "infantry": "I"}
CERTAIN = 10_000  # in hundredths of a per cent
ONE_PER_CENT = 100


def _stem_and_number(piece: Piece) -> tuple[str, str]:
    """For "tank12", "tank" and "12". A name that is only a number takes its kind as the stem."""
    stem = piece.name.rstrip("0123456789")
    return (stem.strip(" -_") or piece.kind).casefold(), piece.name[len(stem) :]


def _abbreviations(stem: str) -> Iterator[str]:
    """From the shortest on, without end."""
    letters = [letter for letter in stem if letter.isalpha()] or ["p"]
    first = letters[0].upper()
    yield first
    words = stem.split()
    if len(words) > 1:
        yield first + words[-1][0]
    for letter in letters[1:]:
        yield first + letter
    for number in itertools.count(2):
        yield f"{first}{number}-"


def counter_labels(scenario: Scenario) -> list[str]:
    """What fits on each piece's counter, no two of a side alike: "tank1" is T1, and "truck1" beside it is Tr1."""
    parts = [_stem_and_number(piece) for piece in scenario.pieces]
    letters = {stem: USUAL_LETTERS[stem] for stem, _ in parts if stem in USUAL_LETTERS}
    for stem, _ in parts:
        if stem not in letters:
            letters[stem] = next(each for each in _abbreviations(stem) if each not in letters.values())

    labels, taken = [], set()
    met: Counter[tuple[str, str]] = Counter()
    for piece, (stem, number) in zip(scenario.pieces, parts):
        met[piece.side, stem] += 1
        ordinals = map(str, itertools.count(met[piece.side, stem]))
        own_number = [] if piece.name.isdecimal() or len(number) > 3 else [number]
        if not piece.listed:  # an ordinal would tell how many came before it unseen
            own_number = [f"-{number[-3:]}" if number else "*"]
        choices = (letters[stem] + each for each in itertools.chain(own_number, ordinals))
        label = next(each for each in choices if (piece.side, each) not in taken)
        taken.add((piece.side, label))
        labels.append(label)
    return labels


def piece_title(piece: Piece) -> str:
    """Its name, after its kind where the name is a bare number."""
    return f"{piece.kind} {piece.name}" if piece.name.isdecimal() else piece.name


def place_name(scenario: Scenario, hex: int) -> str:
    """A flat hex as its row and column, or as it is printed on the user's paper map."""
    row, col = scenario.board.unflat(hex)
    return f"{scenario.hex_number(row, col):04}" if scenario.numbering == "printed" else f"({row}, {col})"


def ruler_name(scenario: Scenario, line: int) -> str:
    """A row's or a column's number, at the edge of a map."""
    return f"{line + 1:02}" if scenario.numbering == "printed" else str(line)


def rounded_chance(chances: ArrayLike) -> np.ndarray:
    """In hundredths of a per cent, rounded as they are shown: to a tenth of a per cent from 1% up."""
    exact = np.asarray(chances, np.float64)
    return np.where(exact >= 0.01, np.rint(exact * 1000) * 10, np.rint(exact * CERTAIN)).astype(np.uint16)


def percent(chance: float) -> str:
    hundredths = int(rounded_chance(chance))
    if hundredths == 0:
        return "under 0.01%"
    return f"{hundredths / 100:.{1 if hundredths >= ONE_PER_CENT else 2}f}%"


def plural(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
