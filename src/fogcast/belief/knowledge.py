"""What one side's observations have shown so far. Enemy pieces are numbered as in their roster."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..board import ALWAYS
from ..game import Observation, PieceState, Scenario, Side, other

# The chance of missing a piece on a hex, by how well it is watched. The middle one is the chance that it is concealed.
MISS = np.array([1.0, 0.1, 0.0], np.float32)
NOWHERE = -1


class Perspective:
    """One side of a scenario under one sight: the part of every predictor's state that never changes."""

    def __init__(self, scenario: Scenario, side: Side, sight: str) -> None:
        self.scenario, self.side, self.sight = scenario, side, sight
        self.board = scenario.board
        self.own, self.enemy = scenario.rosters[side], scenario.rosters[other(side)]
        self.hides_passengers = scenario.vision(sight).sight.hides_passengers
        self.blind = np.zeros((len(scenario.classes), self.board.size), np.uint8)
        self._enemy_turns = [scenario.moves(other(side), stage + 1) for stage in range(len(scenario.turns))]
        self._hideouts = scenario.hideouts[other(side)]
        # [enemy pieces] the stage at which each enters the game, as far as we can know without seeing it
        self.due = [
            piece.arrives if piece.listed or piece.name in scenario.offshoots else math.inf
            for piece in self.enemy.pieces
        ]

    def enemy_moves(self, stage: int) -> bool:
        return self._enemy_turns[(stage - 1) % len(self._enemy_turns)]

    def watched(self, observation: Observation) -> np.ndarray:
        """[classes, hexes] how well each hex is watched: as the caller says, or else by the scenario's sight."""
        levels, given, cols = self.blind.copy(), observation.visible or {}, self.board.cols
        if len(given) < len(levels):
            for name, piece in observation.own.items():
                if piece.carrier is None or not self.hides_passengers:
                    observer = self.own.pieces[self.own.index[name]]
                    from_here = self.scenario.watched_by(observer, piece.hex[0] * cols + piece.hex[1], self.sight)
                    np.maximum(levels, from_here, out=levels)
        for name, hexes in given.items():
            row = levels[self.scenario.classes.index(name)]
            row[:] = 0
            row[np.asarray(hexes, np.intp)] = ALWAYS
        return levels

    def miss_alone(self, levels: np.ndarray) -> np.ndarray:
        """[enemy pieces, hexes] the chance that a piece there, and not aboard another, goes unseen."""
        miss = MISS.take(levels).take(self.enemy.sight_class, axis=0)
        for piece, hex in self._hideouts:
            miss[piece, hex] = 1
        return miss

    def miss(self, levels: np.ndarray, sighted: Mapping[int, int]) -> np.ndarray:
        """The same, but a passenger may hide in a carrier that is `sighted` (piece -> flat hex)."""
        miss = self.miss_alone(levels)
        if self.hides_passengers:
            for rider, carriers in enumerate(self.enemy.carriers):
                miss[rider, [sighted[carrier] for carrier in carriers if carrier in sighted]] = 1
        return miss


class Sighting(NamedTuple):
    hex: int
    came_from: int  # the different hex at which it was seen before, or NOWHERE
    entered: int  # the hex at which it was first seen in that stage
    stage: int
    tick: int | None
    state: PieceState


class Fire(NamedTuple):
    """An enemy's shot at us."""

    shooter: int
    target: int  # in our own roster
    hex: int  # the target's, or NOWHERE
    heard_in: Observation  # the first that told of it


class Blip(NamedTuple):
    """A contact, by its flat hex."""

    hex: int
    kind: str | None


class Knowledge(NamedTuple):
    """Nothing in here is ever changed in place."""

    perspective: Perspective
    stage: int
    observation: Observation  # the latest, perhaps of an earlier stage
    last: dict[int, Sighting]  # over the whole game
    strength: dict[int, int]  # piece -> what it has left, where a sighting or our own hits have told
    # The rest is of this stage alone.
    watched: np.ndarray  # [classes, hexes] now
    cleared: np.ndarray  # [classes, hexes] the best that each hex has been watched
    seen: dict[int, int]  # piece -> hex, in sight now
    sighted: dict[int, int]  # piece -> its latest hex
    observed: bool = False
    shots: tuple[Fire, ...] = ()
    unseen_shots: tuple[Fire, ...] = ()  # those whose shooter has not been in sight since
    hits: int = 0  # how many of our own shots have been added up
    contacts: tuple[Blip, ...] = ()  # that stand now
    glimpses: tuple[Blip, ...] = ()  # the latest contacts of a moving enemy, even if they have gone
    only: frozenset[int] | None = None  # while a move is worked out a few pieces at a time: those few

    @classmethod
    def first(cls, perspective: Perspective) -> "Knowledge":
        return cls(perspective, 1, Observation(1, {}), {}, {}, perspective.blind, perspective.blind, {}, {})

    def blank(self, stage: int) -> "Knowledge":
        """A later stage, in which nothing has been observed yet."""
        blind = self.perspective.blind
        return Knowledge(self.perspective, stage, self.observation, self.last, self.strength, blind, blind, {}, {})

    def note(self, observation: Observation) -> "Knowledge":
        """Add an observation, of this stage or a later one."""
        if observation.stage != self.stage:
            return self.blank(observation.stage).note(observation)
        perspective = self.perspective
        index, board = perspective.enemy.index, perspective.board
        states = _with_their_carriers(observation)
        seen = {index[name]: board.flat(state.hex) for name, state in states.items()}
        fresh_shots = self._fresh_shots(observation)
        unseen_shots = tuple(shot for shot in self.unseen_shots + fresh_shots if shot.shooter not in seen)
        watched = perspective.watched(observation)
        contacts = self._contacts(observation, watched)
        noted = Knowledge(
            perspective=perspective,
            stage=self.stage,
            observation=observation,
            last=self._sightings(observation, seen, states),
            strength=self._strengths(observation),
            watched=watched,
            cleared=np.maximum(self.cleared, watched),
            seen=seen,
            sighted=self.sighted | seen,
            observed=True,
            shots=self.shots + fresh_shots,
            unseen_shots=unseen_shots,
            hits=max(self.hits, len(observation.hits)),
            contacts=contacts,
            glimpses=contacts or self.glimpses,
        )
        if not self.glimpses:
            return noted
        standing = noted.unexplained(contacts, self, may_have_moved=False)
        return noted._replace(contacts=standing, glimpses=noted.unexplained(noted.glimpses, self))

    def unexplained(
        self, blips: tuple[Blip, ...], earlier: "Knowledge", may_have_moved: bool = True
    ) -> tuple[Blip, ...]:
        """`blips`, less those that have gone and may be a piece that has died, or been named, since `earlier`."""
        pieces, board = self.perspective.enemy.pieces, self.perspective.board
        listed = {board.flat(contact.hex) for contact in self.observation.contacts}
        died = self.dead() - earlier.dead()
        named = {piece: hex for piece, hex in self.seen.items() if may_have_moved and piece not in earlier.seen}
        kept = []
        for blip in blips:
            suspects = set(died)
            for piece, hex in named.items():
                if hex in self.perspective.scenario.reach(pieces[piece]).of(blip.hex).hexes:
                    suspects.add(piece)
            if blip.hex in listed or not any(blip.kind in (None, pieces[piece].kind) for piece in suspects):
                kept.append(blip)
        return tuple(kept)

    def _sightings(
        self, observation: Observation, seen: dict[int, int], states: Mapping[str, PieceState]
    ) -> dict[int, Sighting]:
        last = dict(self.last)
        for (piece, hex), state in zip(seen.items(), states.values()):
            came_from, entered = NOWHERE, hex
            if before := last.get(piece):
                came_from = before.came_from if before.hex == hex else before.hex
                entered = before.entered if before.stage == self.stage else hex
            last[piece] = Sighting(hex, came_from, entered, self.stage, observation.tick, state)
        return last

    def _strengths(self, observation: Observation) -> dict[int, int]:
        enemy, strength = self.perspective.enemy, dict(self.strength)
        for hit in observation.hits[self.hits :]:
            piece = enemy.index[hit.target]
            strength[piece] = strength.get(piece, enemy.pieces[piece].strength) - hit.loss
        for name, state in observation.seen.items():
            piece = enemy.index[name]
            left = state.strength or strength.get(piece, enemy.pieces[piece].strength)
            strength[piece] = max(left, 1)  # whatever our sums say, it is there
        return strength

    def _fresh_shots(self, observation: Observation) -> tuple[Fire, ...]:
        perspective, fresh = self.perspective, []
        for shooter, target in observation.shots[len(self.shots) :]:
            # A destroyed target is no longer in the observation; it was where we last had it.
            state = observation.own.get(target) or self.observation.own.get(target)
            hex = perspective.board.flat(state.hex) if state else NOWHERE
            fresh.append(Fire(perspective.enemy.index[shooter], perspective.own.index[target], hex, observation))
        return tuple(fresh)

    def _contacts(self, observation: Observation, watched: np.ndarray) -> tuple[Blip, ...]:
        if not (observation.contacts or self.contacts):
            return ()
        board = self.perspective.board
        present = tuple(Blip(board.flat(contact.hex), contact.kind) for contact in observation.contacts)
        if not self.contacts or self.enemy_moves:
            return present
        # While the enemy cannot move, a contact stands until its hex is listed anew, named, or seen to be empty.
        settled = Counter(blip.hex for blip in present)
        settled.update(board.flat(state.hex) for state in observation.seen.values())
        kept = [blip for blip in self.contacts if blip.hex not in settled and watched[:, blip.hex].min() < ALWAYS]
        return (*kept, *present)

    @property
    def enemy_moves(self) -> bool:
        return self.perspective.enemy_moves(self.stage)

    @property
    def known(self) -> dict[int, int]:
        """piece -> hex, where that is certain: while the enemy cannot move, all that this stage has shown."""
        return self.seen if self.enemy_moves else self.sighted

    @property
    def searched(self) -> np.ndarray:
        """[classes, hexes] how well each hex has been watched, on the same terms."""
        return self.watched if self.enemy_moves else self.cleared

    def miss(self) -> np.ndarray:
        """[enemy pieces, hexes] the chance that a piece there would have gone unseen."""
        return self.perspective.miss(self.searched, self.known)

    def dead(self) -> set[int]:
        """The pieces that we know to be destroyed, or whose strength our hits have taken."""
        dead = {piece for piece, left in self.strength.items() if left <= 0}
        dead.update(map(self.perspective.enemy.index.__getitem__, self.observation.destroyed))
        return dead

    def has_entered(self, piece: int) -> bool:
        if self.only is not None and piece not in self.only:
            return False
        return self.perspective.due[piece] <= self.stage or piece in self.last

    def followed(self) -> list[int]:
        """The pieces that have entered the game, and that we have not been told are destroyed."""
        destroyed, names = self.observation.destroyed, self.perspective.enemy.names
        return [piece for piece, name in enumerate(names) if name not in destroyed and self.has_entered(piece)]


def _with_their_carriers(observation: Observation) -> Mapping[str, PieceState]:
    """The enemies in sight. One that is seen aboard gives its carrier away."""
    states = observation.seen
    for state in observation.seen.values():
        if state.carrier and state.carrier not in states and state.carrier not in observation.destroyed:
            states = {**states, state.carrier: PieceState(state.hex)}
    return states
