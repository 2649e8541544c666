"""Whole worlds drawn from a belief."""

from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..board import Board, Hex
from ..errors import FogcastError, fault
from ..game import DESTROYED, UNKNOWN, WAITING, Roster
from ..game.numbering import whole
from .lots import INDEPENDENT, ONE_PLAN, Coupling, Lot
from .presence import ROUNDING, Presence

if TYPE_CHECKING:
    from .belief import Belief

REDRAWS = 12  # of a world that breaks the stacking limit, before its pieces are moved apart
SPARE_WORLDS = 2000  # among which to look for contacts that keep to it


class Worlds(NamedTuple):
    """Pieces are in the order of the enemy's roster."""

    hexes: np.ndarray  # [worlds, pieces] flat hex, DESTROYED, or WAITING for any other piece that is not in play
    carrier: np.ndarray  # [worlds, pieces] the piece that it rides in, or UNKNOWN

    def named(self, roster: Roster, board: Board) -> list[dict[str, Hex]]:
        """For each world, name -> (row, col) of the pieces in play."""
        return [
            {name: divmod(hex, board.cols) for name, hex in zip(roster.names, world) if hex >= 0}
            for world in self.hexes.tolist()
        ]


class Sampler:
    """Draws worlds in which nobody is where we would see it or where it cannot stand, and no hex is overfull."""

    def __init__(self, belief: "Belief", coupling: Coupling | None = None) -> None:
        self.belief, self.roster = belief, belief.roster
        # Pieces follow one plan only where there is something to plan for.
        self.coupling = coupling or (ONE_PLAN if belief.scenario.objectives else INDEPENDENT)
        self.hides_passengers = belief.scenario.vision(belief.sight).sight.hides_passengers
        self.allowed = self._allowed()  # [pieces, hexes] bool: where each may be, on its own
        self.presence = Presence(belief, self._lawful_weights())
        self.lots = {piece: self._lot(piece) for piece in self.presence.in_play}

    def _allowed(self) -> np.ndarray:
        belief = self.belief
        allowed = belief.unseen > 0
        for index, piece in enumerate(self.roster.pieces):
            can_stand = belief.scenario.movement(piece.travel).passable.copy()
            can_stand[list(self.roster.zones[index])] = True  # it may have been placed where it could not go
            can_stand[[belief.seen[carrier] for carrier in self.roster.carriers[index] if carrier in belief.seen]] = 1
            allowed[index] &= can_stand
        for index, hex in belief.seen.items():
            allowed[index, hex] = True
        return allowed

    def _lawful_weights(self) -> np.ndarray:
        """[pieces, hexes] the belief, less what no world allows."""
        belief = self.belief
        lawful = self.allowed.copy()
        if belief.claims is not None:
            for hex, shares in zip(belief.claims.hexes, belief.claims.shares.T):
                lawful[:, hex] |= shares > 0
        for piece, carriers in enumerate(self.roster.carriers):
            for carrier in carriers:
                carried = lawful[carrier] & (belief.foreseen[carrier] > 0)
                lawful[piece] |= carried if self.hides_passengers else carried & (belief.unseen[piece] > 0)
        weights = belief.foreseen * lawful
        for piece in np.flatnonzero(belief.alive).tolist():
            total = weights[piece].sum()
            weights[piece] = weights[piece] / total if total > 0 else belief.anywhere(piece)
        return weights

    def _lot(self, piece: int) -> Lot:
        """Where `piece` is when it is neither a contact nor aboard its usual carrier."""
        presence = self.presence
        in_play = float(presence.free[piece].sum(dtype=np.float64))
        alone = presence.alone(piece) * self.allowed[piece]
        if self.belief.alive[piece] == 1:
            in_play = 1.0
        elif piece in presence.rides:
            aboard = in_play - float(presence.alone(piece).sum(dtype=np.float64))
            in_play = (in_play - aboard) / max(1 - aboard, ROUNDING)
        if in_play > 0 and not alone.any() and piece not in presence.rides:
            alone = self.belief.anywhere(piece)
        return Lot.of(alone, self.belief.scenario.board.cols, in_play)

    def draw(self, count: int, seed: int | np.random.Generator | None) -> Worlds:
        count = whole(count, "count")
        if count < 0:
            raise FogcastError(f"cannot draw {count} worlds")
        if isinstance(seed, Real | str) and (seed := whole(seed, "seed")) < 0:
            raise fault("seed", f"{seed} is below 0")
        rng = np.random.default_rng(seed)
        hexes, fixed = self._draw(count, rng)
        if self.belief.scenario.stacking is not None:
            self._keep_stacking(hexes, fixed, rng)
        hexes[:, self.belief.destroyed] = DESTROYED
        return Worlds(hexes, self._carriers(hexes))

    def _draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """[worlds, pieces] hexes, and whether each is fixed by a sighting or a contact."""
        hexes = np.full((count, len(self.roster)), WAITING, np.int32)
        ranks = self.coupling.ranks(count, self.roster.kind, rng)
        for piece, lot in self.lots.items():
            hexes[:, piece] = lot.draw(ranks[piece], rng)
        fixed = np.zeros(hexes.shape, bool)
        fixed[:, list(self.belief.seen)] = True
        if (claims := self.presence.claims) is not None:
            for hex, pieces in zip(claims.hexes, claims.draw(count, rng).T):
                worlds = np.flatnonzero(pieces >= 0)
                hexes[worlds, pieces[worlds]], fixed[worlds, pieces[worlds]] = hex, True
        for piece, ride in self.presence.rides.items():
            at = hexes[:, ride.carrier]
            aboard = rng.random(count) < ride.boards[at]
            if self.belief.alive[piece] == 1:
                aboard |= hexes[:, piece] < 0  # it has nowhere else to be
            aboard &= (at >= 0) & ~fixed[:, piece]
            hexes[aboard, piece] = at[aboard]
        return hexes, fixed

    def _carriers(self, hexes: np.ndarray) -> np.ndarray:
        """[worlds, pieces] A passenger on its carrier's hex is taken to be aboard, unless we see that it is not."""
        result = np.full(hexes.shape, UNKNOWN, np.int32)
        for piece, carriers in enumerate(self.roster.carriers):
            if carriers and piece in self.belief.seen:
                rides_in = self.belief.observation.seen[self.roster.names[piece]].carrier
                result[:, piece] = self.roster.index.get(rides_in or "", UNKNOWN)
                continue
            for carrier in reversed(carriers):  # so that the usual one wins
                result[(hexes[:, piece] == hexes[:, carrier]) & (hexes[:, piece] >= 0), piece] = carrier
        return result

    def _overfull(self, hexes: np.ndarray) -> np.ndarray:
        """[worlds] bool"""
        limit = self.belief.scenario.stacking or len(self.roster)
        standing = np.sort(np.where(self._carriers(hexes) == UNKNOWN, hexes, WAITING), axis=1)
        return ((standing[:, limit:] == standing[:, :-limit]) & (standing[:, limit:] >= 0)).any(axis=1)

    def _keep_stacking(self, hexes: np.ndarray, fixed: np.ndarray, rng: np.random.Generator) -> None:
        """Draw the overfull worlds again, in place."""
        broken = np.flatnonzero(self._overfull(hexes))
        for _ in range(REDRAWS):
            if not len(broken):
                return
            hexes[broken], fixed[broken] = self._draw(len(broken), rng)
            broken = broken[self._overfull(hexes[broken])]
        if self.presence.claims is not None:
            self._rename_contacts(hexes, fixed, broken, rng)
        for world in broken:
            self._spread(hexes[world], fixed[world], rng)

    def _rename_contacts(
        self, hexes: np.ndarray, fixed: np.ndarray, broken: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Contacts cannot be moved apart. Replace the `broken` worlds in which they alone overfill a hex."""
        stuck = broken[self._overfull(np.where(fixed[broken], hexes[broken], WAITING))]
        if not len(stuck):
            return
        spare, spare_fixed = self._draw(SPARE_WORLDS, rng)
        lawful = np.flatnonzero(~self._overfull(np.where(spare_fixed, spare, WAITING)))
        if len(lawful):
            chosen = rng.choice(lawful, len(stuck))
            hexes[stuck], fixed[stuck] = spare[chosen], spare_fixed[chosen]

    def _spread(self, world: np.ndarray, fixed: np.ndarray, rng: np.random.Generator) -> None:
        """Move pieces of `world` [pieces] off its overfull hexes. Those with the fewest choices stay."""
        board, limit = self.belief.scenario.board, self.belief.scenario.stacking or len(world)
        carrier = self._carriers(world[None])[0]
        standing = np.flatnonzero((world >= 0) & (carrier == UNKNOWN)).tolist()
        crowd = np.zeros(board.size, np.int32)
        for piece in sorted(standing, key=lambda piece: (not fixed[piece], len(self.lots[piece].hexes))):
            room = self.allowed[piece] & (crowd < limit)
            if crowd[world[piece]] >= limit and not fixed[piece] and room.any():
                chances = self.presence.alone(piece).astype(np.float64) * room
                if not chances.any():  # the belief offers no hex with room, so take the nearest that has some
                    distance = np.where(room, board.distances_from(world[piece]), np.inf)
                    chances = distance == distance.min()
                world[piece] = rng.choice(board.size, p=chances / chances.sum())
                world[(carrier == piece) & ~fixed] = world[piece]
            crowd[world[piece]] += 1
