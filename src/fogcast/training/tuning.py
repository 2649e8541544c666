"""Tuning the belief network to the games of one dataset."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from fogcast.belief.walk import Walk
from fogcast.dataset import Dataset
from fogcast.dataset.history import History
from fogcast.errors import FogcastError
from fogcast.files import atomic
from fogcast.game import SIDES, Game, Scenario, Side, other
from fogcast.model.counts import Counts
from fogcast.model.designs import identities
from fogcast.model.learnt import Learnt
from fogcast.model.network import Network, layer_shapes
from fogcast.registry.choice import counted_ids
from fogcast.registry.saved import COUNTS, SavedModel, hashed
from fogcast.registry.settings import BeliefSettings
from fogcast.training.examples import Example, play_through
from fogcast.training.moves import MoveTask
from fogcast.training.task import validation_figures

FOLD_GAMES = 600  # counted for a view in training; more would only slow it
FEW_GAMES = (0, 0, 3, 10, 40)  # for the views that stand for a user with few replays
ROUND_ROWS = 600  # pieces times views played in a round; this bounds memory


def with_identities(network: Network, scenario: Scenario) -> Network:
    """The same network, but free to learn something of each stage and piece of this scenario."""
    design, added = network.design, [name for name in identities(scenario) if name not in network.design.facts]
    wider = np.pad(network.weights["read_context.weight"], ((0, 0), (0, len(added))))
    return Network(replace(design, facts=(*design.facts, *added)), {**network.weights, "read_context.weight": wider})


class TuningTask(MoveTask):
    """Works in rounds: play some views through with the network as it is, then learn from those moves.

    A view's counts come from the other folds' games, so that in training they are no better than they will be in play.
    """

    def __init__(self, dataset: Dataset, settings: BeliefSettings, seed: int, parent: SavedModel) -> None:
        self.dataset, self.scenario, self.ids = dataset, dataset.scenario, dataset.ids("train")
        if not all(map(len, self.scenario.rosters.values())):
            raise FogcastError("training needs pieces on both sides")
        start = with_identities(parent.network(), self.scenario)
        design = settings.design(start.design)
        self.has_head_start = layer_shapes(design) == layer_shapes(start.design)
        named = any(dataset.index[game][f"{side}_player"] for game in self.ids for side in SIDES)
        learns_memory = named and settings.memory_share > 0
        keeps_memory = self.has_head_start and design.remembers and settings.memory_share > 0
        design = replace(design, remembers=learns_memory or keeps_memory)
        super().__init__(settings, seed, design, start if self.has_head_start else None)

        self.sights, self.walk = list(self.scenario.sights), Walk(self.scenario)
        self.history = History(dataset, self.scenario, "train")
        self._round: tuple[int, list[Example]] = (-1, [])
        self._count(parent)
        views, pieces = 2 * len(self.ids), len(self.scenario.pieces) / 2
        self.round_views = int(np.clip(ROUND_ROWS / pieces, 2, views))
        moves = np.mean([dataset.index[game]["stages"] for game in self.ids]) / len(self.scenario.turns)
        self.checkpoint_every = max(round(self.round_views * moves * settings.passes / settings.batch), 1)
        self.steps_per_epoch = self.checkpoint_every * max(views / self.round_views, 1)

    def _count(self, parent: SavedModel) -> None:
        inherited = parent.counts()
        had = set(parent.counted if inherited else ())
        fresh = [game for game in self.ids if hashed(game) not in had]
        self.counted = sorted(had.union(map(hashed, fresh)))
        self.counts = Counts.of(self.scenario, self.dataset.tracks(fresh))
        if inherited:
            self.counts = inherited.plus(self.counts)
        # A game cannot be taken out of a parent's counts, so training does without them if they hold one of ours.
        self._base = inherited if len(fresh) == len(self.ids) else None
        self._tracks = {track.id: track for track in self.dataset.tracks(counted_ids(self.dataset, FOLD_GAMES))}
        folds = np.random.default_rng(self.seed).permutation(len(self.ids)) % self.settings.folds
        self._fold_of = dict(zip(self.ids, folds.tolist()))
        self._fold_predictors: dict[int, Learnt] = {}

    def _outside(self, fold: int) -> list[str]:
        return [game for game in self._tracks if self._fold_of[game] != fold]

    def _counts_of(self, ids: list[str]) -> Counts:
        return Counts.of(self.scenario, [self._tracks[game] for game in ids])

    def _predictor_for(self, game_id: str, network: Network, rng: np.random.Generator) -> Learnt:
        fold = self._fold_of[game_id]
        if rng.random() < self.settings.few_share:
            few = rng.permutation(self._outside(fold))[: rng.choice(FEW_GAMES)].tolist()
            return Learnt(self.scenario, network, self._counts_of(few), self.walk)
        if fold not in self._fold_predictors:
            counts = self._counts_of(self._outside(fold))
            counts = self._base.plus(counts) if self._base else counts
            self._fold_predictors[fold] = Learnt(self.scenario, network, counts, self.walk)
        return self._fold_predictors[fold].with_network(network)

    def _memory(self, game: Game, side: Side, rng: np.random.Generator) -> list[Game]:
        """A player's earlier training games or, to learn from twice as many cases, its later ones in reverse."""
        others = self.history.games(game.player(side), side, None, game.id)
        if game.started is None:
            return others
        later = [each for each in reversed(others) if each.started and each.started > game.started]
        choices = [games for games in (self.history.before(game, side), later) if games]
        return choices[rng.integers(len(choices))] if choices else []

    def batch(self, step: int, process: int, processes: int) -> list[Example]:
        number, within = divmod(step, self.checkpoint_every)
        if self._round[0] != number:
            self._round = number, []  # frees the last round's memory first
            played, rng = self._play_round(number, process, processes), np.random.default_rng([self.seed, number])
            order = [index for _ in range(self.settings.passes) for index in rng.permutation(len(played))]
            self._round = number, [played[index] for index in order]
        # Each step takes an equal slice, so that a round uses all its moves.
        moves = self._round[1]
        first, last = (len(moves) * end // self.checkpoint_every for end in (within, within + 1))
        return moves[first : max(last, first + 1)]

    def _play_round(self, number: int, process: int, processes: int) -> list[Example]:
        views, network, chosen = 2 * len(self.ids), self.frozen(), []
        places = range(number * self.round_views, (number + 1) * self.round_views)
        for epoch, place in (divmod(place, views) for place in places[process % self.round_views :: processes]):
            chosen.append((epoch, int(np.random.default_rng([self.seed, epoch]).permutation(views)[place])))
        games = {game.id: game for game in self.dataset.read(sorted({self.ids[view // 2] for _, view in chosen}))}
        examples = []
        for epoch, view in chosen:
            rng = np.random.default_rng([self.seed, epoch, view])
            game, side = games[self.ids[view // 2]], SIDES[view % 2]
            sight = self.sights[(epoch + view // 2) % len(self.sights)]
            history = self._memory(game, other(side), rng) if rng.random() < self.settings.memory_share else []
            predictor = self._predictor_for(game.id, network, rng)
            examples += play_through(predictor, game, side, sight, history, self.settings, rng)
        return examples

    def validate(self) -> dict[str, float]:
        predictor = Learnt(self.scenario, self.frozen(), self.counts, self.walk)
        return validation_figures(predictor, self.dataset, self.settings, self.sights)

    def export(self, folder: Path) -> dict[str, object]:
        with atomic(folder / COUNTS) as scratch:
            np.savez_compressed(scratch, **self.counts.arrays())  # type: ignore[arg-type]
        return super().export(folder) | {"counted": self.counted}
