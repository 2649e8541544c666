"""The belief model: the filter, with a network that learns what players choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from fogcast.belief.filter import Filter, FilterState
from fogcast.belief.knowledge import Knowledge, Move, pinned
from fogcast.belief.positions import stage_starts
from fogcast.belief.walk import Constants, Walk
from fogcast.game import Game, Observation, Scenario, Side, other
from fogcast.model import candidates as features
from fogcast.model.candidates import COMPONENTS, FROM_COUNTS, FROM_RULES, GUESSES, ORIGINS, Rows, likeliest
from fogcast.model.hints import hex_hints, terrain_hints
from fogcast.model.priors import Priors, SidePriors

Network = Callable[[Rows], np.ndarray]  # to [rows, candidates + 1] probabilities; the last is for all other hexes
# How much each guess counts when the candidates are chosen, and for the hexes that are not.
PROPOSAL = np.array([1, 1, 0.2, 1] + [0.5, 1, 0.5, 0.3, 0.1, 0.05, 0.05, 0.1, 0.1] * 2, np.float32)


@dataclass(frozen=True)
class Options:
    candidates: int
    memory_share: float
    plans: bool
    habits: bool
    gaits: bool
    rethink: bool
    enemy_stage: bool
    shots: bool


class Opponent(NamedTuple):
    """What is carried from move to move."""

    memory: SidePriors | None = None  # from its earlier games
    facts: tuple[float, ...] = (0, 0, 0)  # how many those are, whether it won the last, and how alike they open
    fits: tuple[np.ndarray | None, ...] = (None, None)  # [pieces, plans] for the training games' plans, and for memory
    passed: dict[int, int] = {}  # noqa: RUF012 (never changed) piece -> hex, seen during the previous move


class Learnt(Filter):
    def __init__(
        self, scenario: Scenario, network: Network, priors: Priors, options: Options, constants: Constants
    ) -> None:
        super().__init__(scenario, constants)
        self.network, self.priors, self.options, self.rethinks = network, priors, options, options.rethink
        self.remembers = options.memory_share > 0
        self._terrain = terrain_hints(scenario)
        self._walk_of = cache(self._taught)

    def _taught(self, book: SidePriors) -> Walk:
        return self.walk.taught(book.habits, book.roster) if self.options.gaits else self.walk

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> FilterState:
        opponent, enemy = Opponent(), other(side)
        if history and self.remembers:
            memory = SidePriors.remembered(self.scenario, enemy, history)
            opening = slice(2, self.scenario.contact + 1), self.scenario.rosters[enemy].columns
            before, last = (stage_starts(self.scenario, game)[opening] for game in (history[-2:][0], history[-1]))
            alike = 2 * float(np.mean(before == last)) - 1 if len(history) > 1 and last.size else 0
            opponent = Opponent(memory, (memory.plans.weight.sum() / 2, 2 * (history[-1].winner == enemy) - 1, alike))
        return super().start(side, sight)._replace(carried=opponent, learnt=opponent)

    def update(self, state: FilterState, observation: Observation) -> FilterState:
        if not self.options.enemy_stage and not self.scenario.moves(state.evidence.viewer.side, observation.stage):
            return state
        return super().update(state, observation if self.options.shots else replace(observation, shots=()))

    def advance(self, move: Move, now: Knowledge, carried: Opponent) -> tuple[np.ndarray, Opponent]:
        pieces, sources = [piece for piece in now.living() if piece not in now.known], move.sources()
        books = (self.priors[other(now.viewer.side)], carried.memory)
        fits = tuple(
            book.plans.settle(fit, move.before, carried.passed) if book else None
            for book, fit in zip(books, carried.fits)
        )
        opponent, result = carried._replace(fits=fits, passed=move.during.sighted), pinned(sources, now.known)
        if pieces:
            rows, elsewhere = self._rows(move, now, pieces, sources, opponent)
            chances = self.network(rows)
            elsewhere *= chances[:, -1:]
            # The filter multiplies by the chance of a miss itself, as that falls during the stage.
            np.put_along_axis(
                elsewhere, rows.candidates, chances[:, :-1] / np.maximum(rows.miss, np.float32(1e-3)), axis=1
            )
            result[pieces] = elsewhere
        return result, opponent

    def _rows(
        self, move: Move, now: Knowledge, pieces: list[int], sources: np.ndarray, opponent: Opponent
    ) -> tuple[Rows, np.ndarray]:
        """The network's inputs, and [rows, hexes] how to share out what it leaves for the other hexes."""
        viewer, size, count = now.viewer, self.scenario.board.size, len(pieces)
        roster, sighted, all_miss = viewer.enemy, move.during.sighted, now.miss()
        books = [book for book in (self.priors[other(viewer.side)], opponent.memory) if book]
        guesses = np.zeros((len(FROM_RULES) + len(books) * len(FROM_COUNTS), count, size), np.float32)
        walker = self._walk_of(books[0])
        stay, walk, go_back, with_carrier = guesses[: len(FROM_RULES)]
        stay[:], walk[:], go_back[:] = (
            sources[pieces],
            walker.advance(move, pieces, now.known)[pieces],
            move.origin[pieces],
        )
        origins, miss = likeliest(stay, min(ORIGINS, size)), all_miss[pieces]
        chances = np.take_along_axis(stay, origins, axis=1)
        on_the_way = np.array([piece in sighted and move.origin[piece, sighted[piece]] < 0.9 for piece in pieces])
        counted, plan_fits = guesses[len(FROM_RULES) :].reshape(len(books), -1, count, size), np.zeros((2, count))
        for book, its, fit, plan_fit in zip(books, counted, opponent.fits, plan_fits):
            if self.options.plans and fit is not None:
                its[0], plan_fit[:] = (each[pieces] for each in book.plans.predict(fit, move, now, all_miss))
            if self.options.habits:
                its[1:3] = book.habits.spread(roster.kind[pieces], on_the_way, origins, chances, move.during.stage)
            book.usual(now.stage).take(pieces, axis=1, out=its[3:], mode="clip")
        mates, together, twins = map(list, zip(*(features.partners(move, now, piece, sources) for piece in pieces)))
        links = np.array(
            [[pieces.index(each) if each in pieces else -1 for each in pair] for pair in zip(mates, twins)], np.int64
        )
        for row, mate in enumerate(mates):
            if mate in now.known:
                with_carrier[row, now.known[mate]] = together[row] + 0.01
            elif mate >= 0:  # so that the two have candidates in common
                with_carrier[row] = together[row] * counted[0, :2, links[row, 0]].mean(axis=0)
        gaits = [walker.gaits[roster.pieces[piece].travel] for piece in pieces]

        def ground(hexes: np.ndarray) -> np.ndarray:
            """[rows, GROUND, places] at `hexes` [rows, places]."""
            trodden = [gait.hints.take(row, axis=1) for gait, row in zip(gaits, hexes)]
            return np.concatenate([self._terrain.take(hexes, axis=1).transpose(1, 0, 2), trodden], axis=1)

        context = [
            np.einsum("rgo,ro->rg", ground(origins), chances),
            np.tanh(plan_fits.T / 2),
            np.einsum("grh,rh->rg", guesses[:2], miss),
            np.column_stack([together, on_the_way, chances.max(axis=1), chances.sum(axis=1)]),
            [[*opponent.facts, *features.piece_context(move, now, piece)] for piece in pieces],
        ]

        flat = guesses.reshape(len(guesses), -1)
        proposal = (PROPOSAL[: len(flat)] @ flat).reshape(count, size)
        candidates = likeliest(proposal * miss, min(self.options.candidates, size))
        cells = candidates + size * np.arange(count)[:, None]
        proposal.put(cells, 0)
        elsewhere = proposal / np.maximum(np.einsum("rh,rh->r", proposal, miss), np.float32(1e-12))[:, None]
        components = np.zeros((count, COMPONENTS, candidates.shape[1]), np.float32)
        components[:, : len(flat)] = flat.take(cells, axis=1).transpose(1, 0, 2)
        components[:, GUESSES:] = features.rings(viewer, pieces, origins, chances, candidates)
        likely_origin = origins[np.arange(count), chances.argmax(axis=1)]
        hints = hex_hints(move, now, pieces, sources, likely_origin, mates, candidates, self._terrain)
        labels = np.array([(move.during.stage, roster.columns[piece]) for piece in pieces], np.int64)
        rows = Rows(
            candidates,
            components,
            np.concatenate([ground(candidates), hints], axis=1),
            miss.take(cells),
            np.hstack(context, dtype=np.float32),
            labels,
            links,
        )
        return rows, elsewhere
