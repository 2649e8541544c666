"""The belief model: the filter, with a network that learns what players choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fogcast.features import candidates as features
from fogcast.features.candidates import GUESSES, ORIGINS, Rows, likeliest
from fogcast.features.evidence import Evidence, Move, normalised, pinned
from fogcast.features.plans import Plans
from fogcast.features.positions import stage_starts
from fogcast.features.priors import Priors
from fogcast.game import SIDES, Game, Observation, Scenario, Side, other
from fogcast.predictors.filter import Filter, FilterState
from fogcast.predictors.walk import Constants

Network = Callable[[Rows], np.ndarray]  # to [rows, candidates + 1] probabilities; the last is for all other hexes
# How much each guess counts when the candidates are chosen, and for the hexes that are not.
PROPOSAL = np.array([1, 1, 1, 0.5, 0.5, 1, 0.2, 1, 0.3, 0.1, 0.05, 0.05, 0.1, 0.1], np.float32)


@dataclass(frozen=True)
class Options:
    candidates: int
    memory_share: float
    plans: bool
    habits: bool
    rethink: bool
    enemy_stage: bool
    shots: bool


class Opponent(NamedTuple):
    """What is carried from move to move."""

    memory: Plans | None  # its earlier games
    haunts: np.ndarray | None  # [pieces, hexes] where those had pieces of each kind, at any stage
    fits: tuple[np.ndarray | None, ...] = (None, None)  # [pieces, plans] for the training games' plans, and for memory
    passed: dict[int, int] = {}  # noqa: RUF012 (never changed) piece -> hex, seen during the previous move


class Learnt(Filter):
    def __init__(self, scenario: Scenario, network: Network, priors: Priors, options: Options, constants: Constants) -> None:
        super().__init__(scenario, constants)
        self.network, self.priors, self.options, self.rethinks = network, priors, options, options.rethink
        self.remembers = options.memory_share > 0
        self._terrain = features.terrain_hints(scenario)

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> FilterState:
        opponent = Opponent(None, None)
        if history and self.remembers:
            roster, size = self.scenario.rosters[other(side)], self.scenario.board.size
            starts = np.stack([stage_starts(self.scenario, game)[:, roster.columns] for game in history])
            visits = np.stack([np.bincount(hexes[hexes >= 0], minlength=size) for hexes in starts.T])
            haunts = np.sqrt(((roster.kind[:, None] == roster.kind) + np.eye(len(roster))) @ visits, dtype=np.float32)
            opponent = Opponent(Plans.remembered(starts), normalised(haunts))
        return super().start(side, sight)._replace(carried=opponent, learnt=opponent)

    def update(self, state: FilterState, observation: Observation) -> FilterState:
        if not self.options.enemy_stage and not self.scenario.moves(state.evidence.viewer.side, observation.stage):
            return state
        return super().update(state, observation if self.options.shots else replace(observation, shots=()))

    def advance(self, move: Move, now: Evidence, carried: Opponent) -> tuple[np.ndarray, Opponent]:
        pieces = [piece for piece in now.living() if piece not in now.known]
        sources, miss = move.sources(), now.miss()
        mixtures = (self.priors[other(now.viewer.side)].plans if self.options.plans else None, carried.memory)
        fits = tuple(plans and plans.settle(fit, move.before, carried.passed) for plans, fit in zip(mixtures, carried.fits))
        result = pinned(sources, now.known)
        if pieces:
            planned = [plans and plans.predict(fit, move, now, miss) for plans, fit in zip(mixtures, fits)]
            rows, elsewhere = self._rows(move, now, pieces, sources, miss[pieces], planned, carried)
            chances = self.network(rows)
            # The filter multiplies by the chance of a miss itself, as it falls during the stage.
            elsewhere *= chances[:, -1:]
            np.put_along_axis(elsewhere, rows.candidates, chances[:, :-1] / np.maximum(rows.miss, np.float32(1e-3)), axis=1)
            result[pieces] = elsewhere
        return result, carried._replace(fits=fits, passed=move.during.sighted)

    def _rows(
        self, move: Move, now: Evidence, pieces: list[int], sources: np.ndarray, miss: np.ndarray,
        planned: list[tuple[np.ndarray, np.ndarray] | None], opponent: Opponent,
    ) -> tuple[Rows, np.ndarray]:  # fmt: skip
        """The network's inputs, and [rows, hexes] how to share out what it leaves for the other hexes."""
        viewer, size = now.viewer, self.scenario.board.size
        priors, roster = self.priors[other(viewer.side)], viewer.enemy
        guesses = np.zeros((len(GUESSES), len(pieces), size), np.float32)
        guesses[0] = sources[pieces]
        guesses[1] = self.walk.advance(move, pieces, now.known)[pieces]
        origins = likeliest(guesses[0], min(ORIGINS, size))
        chances = np.take_along_axis(guesses[0], origins, axis=1)
        if self.options.habits:
            on_the_way = np.array([piece in move.during.sighted and move.origin[piece, move.during.sighted[piece]] < 0.9 for piece in pieces])
            guesses[2:4] = priors.habits.spread(roster.kind[pieces], on_the_way, origins, chances, move.during.stage)
        context = np.zeros((len(pieces), features.CONTEXT), np.float32)
        for index, mixture in enumerate(planned):
            if mixture:
                guesses[4 + index], context[:, index] = mixture[0][pieces], np.tanh(mixture[1][pieces] / 2)
        if opponent.memory and opponent.haunts is not None:
            guesses[6], context[:, 2] = opponent.haunts[pieces], opponent.memory.weight.sum() / 2
        links = np.full((len(pieces), 2), -1)
        for row, piece in enumerate(pieces):
            carrier, together, twin = features.partners(move, now, piece, sources)
            links[row] = [pieces.index(each) if each in pieces else -1 for each in (carrier, twin)]
            if carrier in now.known:
                guesses[7, row, now.known[carrier]] = together + 0.01
            elif carrier >= 0:  # so that the carrier's likely hexes are among the passenger's candidates
                guesses[7, row] = together * (guesses[2, links[row, 0]] + guesses[4, links[row, 0]]) / 2
            context[row, 3:] = [together, chances[row].max(), chances[row].sum(), 0, 0, *features.piece_context(move, now, piece)]
        guesses[8:] = priors.usual(now.stage)[:, pieces]
        context[:, 6:8] = np.einsum("grh,rh->rg", guesses[:2], miss)

        proposal = (PROPOSAL @ guesses.reshape(len(GUESSES), -1)).reshape(len(pieces), size)
        candidates = likeliest(proposal * miss, min(self.options.candidates, size))
        cells = candidates + size * np.arange(len(pieces))[:, None]
        proposal.put(cells, 0)
        elsewhere = proposal / np.maximum(np.einsum("rh,rh->r", proposal, miss), np.float32(1e-12))[:, None]
        chosen = guesses.reshape(len(GUESSES), -1).take(cells, axis=1).transpose(1, 0, 2)
        likely_origin = origins[np.arange(len(pieces)), chances.argmax(axis=1)]
        labels = [(move.during.stage, roster.columns[piece], SIDES.index(other(viewer.side))) for piece in pieces]
        rows = Rows(
            candidates,
            np.concatenate([chosen, features.rings(viewer, pieces, origins, chances, candidates)], axis=1),
            np.ascontiguousarray(features.hex_hints(move, now, pieces, sources, likely_origin, candidates, self._terrain)),
            miss.take(cells),
            context,
            np.array(labels, np.int64),
            links.astype(np.int64),
        )
        return rows, elsewhere
