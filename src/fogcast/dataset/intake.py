"""Which of the offered games enter a dataset, under which id, and on what roster."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from fogcast.dataset.tables import ABOUT, games_row
from fogcast.errors import FogcastError
from fogcast.game import ATTRIBUTES, SIDES, UNKNOWN, Game, Piece, Scenario
from fogcast.game.game import CARRIER, WAITING

Offered = Game | tuple[Game, Scenario]  # a game that brings unlisted pieces comes with its own scenario
Entry = tuple[Game, dict[str, Any]]  # a game and its row of the `games` table


@dataclass
class Written:
    added: int = 0
    doubles: int = 0  # already there, move for move
    clashes: list[str] = field(default_factory=list)  # ids that a different game had before this import
    renamed: dict[str, str] = field(default_factory=dict)  # new id -> the id that it shared with another new game
    refused: list[str] = field(default_factory=list)  # a message for each game that the roster has no room for
    unlisted: int = 0  # games that the given split does not name
    unmatched: list[str] = field(default_factory=list)  # ids in the given split that no game has


def same_scenario(first: Scenario, second: Scenario) -> bool:
    """Whether their games can share a dataset. Unlisted pieces may differ, and so may the order of the listed ones."""
    ours, theirs = (
        {(piece.side, piece.name): piece for piece in each.pieces if piece.listed} for each in (first, second)
    )
    if ours.keys() != theirs.keys():
        return False
    if list(ours) != list(theirs):  # games are matched to the roster by name, so that is how to compare
        second = second.replace(pieces=tuple(theirs[key] for key in ours))
    return first.fingerprint == second.fingerprint


def _variants(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


class Intake:
    def __init__(self, scenario: Scenario, known: Mapping[str, Mapping[str, Any]]) -> None:
        """`known` is the dataset's `games` table, by id."""
        self.scenario = scenario  # grows as games bring unlisted pieces
        self.written = Written()
        self._before = known
        self._rows = dict(known)

    def accept(self, games: Iterable[Offered], usual: Scenario) -> Iterator[Entry]:
        """The new games, on the dataset's roster as it then is. One that comes alone is on `usual`."""
        for offered in games:
            game, own = offered if isinstance(offered, tuple) else (offered, usual)
            if game.hexes.shape[1] != len(own.pieces) or not same_scenario(own, self.scenario):
                raise FogcastError(f"game {game.id!r} is of another scenario than the dataset")
            try:
                scenario, columns = _merged(self.scenario, own)
            except FogcastError as error:
                self.written.refused.append(f"{game.id}: its new pieces do not fit the dataset's roster ({error})")
                continue
            game = _on_roster(game, own, scenario, columns)
            row = games_row(scenario, game)
            if (free_id := self._free_id(row)) is not None:
                self.scenario = scenario
                row["id"] = free_id
                self._rows[free_id] = row
                self.written.added += 1
                yield replace(game, id=free_id), row

    def _free_id(self, row: dict[str, Any]) -> str | None:
        """None if the game is not to be added."""
        for candidate in _variants(row["id"]):
            if candidate not in self._rows:
                break
            if _same_game(self._rows[candidate], row):
                self.written.doubles += 1
                return None
        if row["id"] in self._before:
            # It may be a corrected copy of that game, which must not count twice.
            self.written.clashes.append(row["id"])
            return None
        if candidate != row["id"]:
            self.written.renamed[candidate] = row["id"]
        return candidate


def _same_game(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """The same moves, and no conflict in what both say of the players, the date and the result."""
    both_say = [name for name in ABOUT if first[name] is not None and second[name] is not None]
    return all(first[name] == second[name] for name in ("digest", *both_say))


def _merged(scenario: Scenario, own: Scenario) -> tuple[Scenario, list[int]]:
    """`scenario` with the pieces of `own` that it lacks, and the place in it of each piece of `own`."""
    if own.pieces == scenario.pieces:
        return scenario, list(range(len(own.pieces)))
    pieces = {(piece.side, piece.name): piece for piece in scenario.pieces}
    names: dict[tuple[str, str], str] = {}  # from the game's name for a piece to the dataset's
    taken = {(piece.side, piece.name) for piece in own.pieces}
    for piece in own.pieces:
        for name in _variants(piece.name):
            there = pieces.get((piece.side, name))
            is_free = name == piece.name or (piece.side, name) not in taken
            if is_free and (there is None or piece.listed or there.kind == piece.kind):
                break
        names[piece.side, piece.name] = name
        taken.add((piece.side, name))
    for piece in own.pieces:
        name = names[piece.side, piece.name]
        carriers = tuple(names[piece.side, carrier] for carrier in piece.carriers)
        pieces[piece.side, name] = _either(pieces.get((piece.side, name)), replace(piece, name=name, carriers=carriers))
    if tuple(pieces.values()) != scenario.pieces:
        scenario = scenario.replace(pieces=tuple(pieces.values()))
    place = {key: column for column, key in enumerate(pieces)}
    return scenario, [place[piece.side, names[piece.side, piece.name]] for piece in own.pieces]


def _either(known: Piece | None, new: Piece) -> Piece:
    """One piece that can do what an unlisted piece did in either of two games."""
    if known is None:
        return new
    if known.listed:
        return known
    return replace(
        known,
        strength=max(known.strength, new.strength),
        movement=max(known.movement, new.movement),
        arrives=min(known.arrives, new.arrives),
        carriers=tuple(dict.fromkeys(known.carriers + new.carriers)),
    )


def _on_roster(game: Game, own: Scenario, scenario: Scenario, columns: list[int]) -> Game:
    """`game`, whose pieces are those of `own`, with them at `columns` of `scenario` and the rest waiting."""
    if columns == list(range(len(scenario.pieces))):
        return game
    hexes = np.full((len(game), len(scenario.pieces)), WAITING, np.int32)
    hexes[:, columns] = game.hexes
    attributes = np.full((*hexes.shape, len(ATTRIBUTES)), UNKNOWN, np.int16)
    attributes[:, columns] = game.attributes
    for side in SIDES:
        moved_to = np.array(columns, np.intp)[own.rosters[side].columns]
        # Its last entry serves UNKNOWN, as an index from the end.
        in_roster = np.append(np.searchsorted(scenario.rosters[side].columns, moved_to), UNKNOWN)
        attributes[:, moved_to, CARRIER] = in_roster[attributes[:, moved_to, CARRIER]]
    shots = game.shots.copy()
    shots[:, 1:3] = np.array(columns)[game.shots[:, 1:3]]
    return replace(game, hexes=hexes, attributes=attributes, shots=shots)
