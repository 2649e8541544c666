"""What the enemy could do to one of our pieces: see it, and fire at it."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csc_matrix

from ..game import Piece, Weapon
from .lookouts import CERTAIN, CODES, COVERED, PER_HEX, eyes, lines_from, sight_range, thinned

if TYPE_CHECKING:
    from .belief import Belief

FEW_HEXES = 24  # up to these, it is quicker to look back from each than to look out from every enemy hex


class Squad(NamedTuple):
    """Enemies that see our piece alike and, where fire is asked about, have the same weapon against it."""

    pieces: list[int]
    weapon: Weapon | None
    # [pieces + contacts, hexes] the chance that each piece is there, given that it is no contact; then that each
    # contact is one of these pieces, on its hex
    weights: np.ndarray


class Threats:
    """The enemy's pieces against our piece `target`."""

    def __init__(self, belief: "Belief", target: Piece) -> None:
        self.belief, self.scenario, self.presence, self.target = belief, belief.scenario, belief.presence, target
        self.state = belief.observation.own.get(target.name)
        self.contacts = 0 if self.presence.claims is None else len(self.presence.claims.hexes)
        # A piece is concealed only where it stands, since moving gives it away.
        self.concealed_at = self.scenario.board.flat(self.state.hex) if self.state and self.state.concealed else None

    def exposure(self, hexes: np.ndarray | None, hidden_only: bool = False, independent: bool = False) -> np.ndarray:
        """[hexes] the chance that some enemy would see the target there."""
        count = self.scenario.board.size if hexes is None else len(hexes)
        pieces, chances, by_contacts = [], [np.zeros((0, count), np.float32)], np.zeros((self.contacts, count))
        for squad in self.watchers(hidden_only, independent):
            sees = self._chances(squad, hexes)
            pieces += squad.pieces
            chances.append(sees[: len(squad.pieces)])
            by_contacts += sees[len(squad.pieces) :]
        return self.presence.chance_of_any(pieces, np.concatenate(chances), by_contacts)

    def danger(self, hexes: np.ndarray | None) -> np.ndarray:
        """[hexes] the strength that the target would expect to lose there, if each enemy that could fired once."""
        strength = self.target.strength if self.state is None or self.state.strength is None else self.state.strength
        count = self.scenario.board.size if hexes is None else len(hexes)
        lost = np.zeros((max(strength, 0), count), np.float32)  # the chance of having lost just 0, 1, ... so far
        lost[:1] = 1
        for loses in self._losses(hexes):
            after = lost * np.clip(1 - loses.sum(axis=0), 0, 1)
            for amount, chance in enumerate(loses[: max(strength - 1, 0)], 1):
                after[amount:] += lost[:-amount] * chance
            lost = after
        expected_left = np.arange(strength, 0, -1, dtype=np.float32) @ lost
        return np.maximum(strength - expected_left, 0)

    def _losses(self, hexes: np.ndarray | None) -> Iterator[np.ndarray]:
        """For each enemy, [amounts, hexes] the chance that it takes 1, 2, ... strength."""
        squads = self._squads(self._shooters(), armed=True)
        most = max((len(squad.weapon.losses) for squad in squads if squad.weapon), default=0)
        by_contacts: np.ndarray | float = 0.0
        for squad in squads:
            assert squad.weapon
            amounts = np.zeros((most, 1), np.float32)
            amounts[: len(squad.weapon.losses), 0] = np.divide(squad.weapon.losses, sum(squad.weapon.losses))
            hits = self._chances(squad, hexes)
            for piece, hit in zip(squad.pieces, hits):
                yield amounts * (hit * self.presence.unclaimed[piece])
            by_contacts = by_contacts + amounts * hits[len(squad.pieces) :, None]
        if isinstance(by_contacts, np.ndarray):
            yield from by_contacts

    def _shooters(self) -> dict[int, np.ndarray]:
        """piece -> [hexes] the chance that it is there. Passengers do not fire."""
        presence = self.presence
        return {piece: presence.alone(piece) for piece in presence.in_play if not self.belief.seen_aboard(piece)}

    def watchers(self, hidden_only: bool = False, independent: bool = False) -> list[Squad]:
        """Those who may see the target. A passenger adds nothing while aboard, unless it sees past its carrier."""
        belief, presence = self.belief, self.presence
        blind_aboard = self.scenario.vision(belief.sight).sight.hides_passengers
        places = {}
        for piece in presence.in_play:
            if piece in belief.seen and (hidden_only or (blind_aboard and belief.seen_aboard(piece))):
                continue
            adds_nothing = False
            if ride := presence.rides.get(piece):
                carrier_counts = not independent and not (hidden_only and ride.carrier in belief.seen)
                sees_no_further = self._range(piece) <= self._range(ride.carrier)
                adds_nothing = (blind_aboard and not independent) or (carrier_counts and sees_no_further)
            places[piece] = presence.alone(piece) if adds_nothing else presence.free[piece]
        return self._squads(places, armed=False)

    def _range(self, piece: int) -> int:
        return sight_range(self.scenario, self.belief.sight, self.belief.roster.pieces[piece], self.target.seen_as)

    def _squads(self, places: dict[int, np.ndarray], armed: bool) -> list[Squad]:
        members: dict[tuple[Hashable, Weapon | None], list[int]] = {}
        for piece in places:
            enemy = self.belief.roster.pieces[piece]
            weapon = self.scenario.weapon(enemy, self.target) if armed else None
            if weapon or not armed:
                members.setdefault((eyes(enemy), weapon), []).append(piece)
        squads = []
        for (_, weapon), pieces in members.items():
            weights = np.zeros((len(pieces) + self.contacts, self.scenario.board.size), np.float32)
            weights[: len(pieces)] = [places[piece] for piece in pieces]
            if (claims := self.presence.claims) is not None:
                weights[len(pieces) + np.arange(self.contacts), claims.hexes] = self.presence.shares[pieces].sum(axis=0)
            squads.append(Squad(pieces, weapon, weights))
        return squads

    def _chances(self, squad: Squad, hexes: np.ndarray | None) -> np.ndarray:
        """[pieces + contacts, hexes] that each would see the target there or, with a weapon, hit it."""
        if hexes is None:
            return self._looking_out(squad)
        lines_run_both_ways = self.belief.sight == "game" and "game" not in self.scenario.recorded
        if lines_run_both_ways and len(hexes) <= FEW_HEXES and self.concealed_at not in hexes.tolist():
            return self._looking_back(squad, hexes)
        return self._looking_out(squad)[:, hexes]

    def _looking_out(self, squad: Squad) -> np.ndarray:
        first, size = squad.pieces[0], self.scenario.board.size
        origins, weights = thinned(self.scenario.board, squad.weights, self._range(first))
        observer = self.belief.roster.pieces[first]
        lines = lines_from(self.scenario, self.belief.sight, observer, self.target.seen_as, origins)
        if squad.weapon:
            by_code = squad.weapon.chance(CODES // PER_HEX, CODES & COVERED > 0).astype(np.float32)
            along = by_code.take(lines.codes)
        else:
            along = np.ones(len(lines.ends), np.float32)
        if self.concealed_at is not None:
            to_it = np.flatnonzero(lines.ends == self.concealed_at)
            along[to_it] *= lines.codes[to_it] & CERTAIN
        return (csc_matrix((along, lines.ends, lines.starts), shape=(size, len(origins))) @ weights.T).T

    def _looking_back(self, squad: Squad, hexes: np.ndarray) -> np.ndarray:
        board, observer = self.scenario.board, self.belief.roster.pieces[squad.pieces[0]]
        chances = np.zeros((len(squad.weights), len(hexes)), np.float32)
        for index, hex in enumerate(hexes.tolist()):
            origins = np.flatnonzero(self.scenario.watchers(observer, self.target, hex))
            weights = squad.weights[:, origins]
            if squad.weapon:
                weights = weights * squad.weapon.chance(board.distance(origins, hex), board.cover[hex])
            chances[:, index] = weights.sum(axis=1)
        return chances

    def seen_on(self, paths: list[np.ndarray]) -> np.ndarray:
        """[paths] the chance that some enemy, staying where it is, would see the target on any hex of each path."""
        on_path = np.zeros((len(paths), self.scenario.board.size), bool)
        for row, path in zip(on_path, paths):
            row[path] = True
        pieces, chances, by_contacts = [], [np.zeros((0, len(paths)))], np.zeros((self.contacts, len(paths)))
        for squad in self.watchers():
            first = squad.pieces[0]
            origins, weights = thinned(self.scenario.board, squad.weights, self._range(first))
            observer = self.belief.roster.pieces[first]
            lines = lines_from(self.scenario, self.belief.sight, observer, self.target.seen_as, origins)
            ends = lines.ends.astype(np.intp)
            overlooks = [lines.totals(row.take(ends)) for row in on_path]  # [paths, origins]
            sees = weights @ np.transpose(overlooks)
            pieces += squad.pieces
            chances.append(sees[: len(squad.pieces)])
            by_contacts += sees[len(squad.pieces) :]
        return self.presence.chance_of_any(pieces, np.concatenate(chances), by_contacts)
