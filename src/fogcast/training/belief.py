"""Training the belief network on its own play-throughs of the training games."""

import logging
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from fogcast.belief.knowledge import Knowledge, Move
from fogcast.belief.positions import stage_starts
from fogcast.belief.walk import Constants
from fogcast.dataset import Dataset
from fogcast.dataset.history import History
from fogcast.errors import FogcastError
from fogcast.evaluation.targets import scored_frames
from fogcast.files import atomic
from fogcast.game import DESTROYED, SIDES, Game, Side, observe, other
from fogcast.model.candidates import Rows
from fogcast.model.learnt import Learnt
from fogcast.model.priors import Priors, Record
from fogcast.networks.belief import BeliefNetwork
from fogcast.progress import track
from fogcast.registry.saved import GRAPH, PRIORS, ModelManifest
from fogcast.registry.settings import BeliefSettings
from fogcast.training.task import Task

PRIOR_GAMES = 600  # the latest; more would only slow every step of play
ROUND_ROWS = 300  # pieces times views played in a round; this bounds memory


class Example(NamedTuple):
    rows: Rows
    answers: np.ndarray  # [rows] the true hex's place among the candidates; their count if it is none of them
    weights: np.ndarray  # [rows]


def joined(examples: list[Rows]) -> Rows:
    offsets = np.cumsum([0] + [len(rows.labels) for rows in examples])
    shifted = [
        rows._replace(partners=np.where(rows.partners < 0, -1, rows.partners + by))
        for rows, by in zip(examples, offsets)
    ]
    return Rows(*map(np.concatenate, zip(*shifted)))


class BeliefTask(Task):
    """Works in rounds: play some views through with the network as it is, then learn from those moves, shuffled.

    A view's priors come from the other folds' games, so that in training they are no better than they will be in play.
    """

    settings: BeliefSettings

    def __init__(self, dataset: Dataset, settings: BeliefSettings, seed: int, parent: Path | None) -> None:
        super().__init__(dataset, settings, seed)
        scenario, self.ids = self.scenario, dataset.ids("train")
        if not all(map(len, scenario.rosters.values())):
            raise FogcastError("training needs pieces on both sides")
        self.network, self.sights = BeliefNetwork(scenario, settings), list(scenario.sights)
        self.history = History(dataset, scenario, "train")
        self.constants = Constants(**ModelManifest.read(parent).rules) if parent else Constants()
        counted = sorted(self.ids, key=lambda game: str(dataset.index[game]["started"] or ""))[-PRIOR_GAMES:]
        games = map(dataset.game, track(counted, "Counting"))
        records = [{side: Record.of(scenario, game, side) for side in SIDES} for game in games]
        inherited = Priors.load(parent / PRIORS, scenario) if parent else None
        folds = np.random.default_rng(seed).permutation(len(records)) % settings.folds
        self.priors = Priors.fit(scenario, records, seed, inherited)
        self.fold_of = dict(zip(counted, folds.tolist()))
        self.fold_priors = [
            Priors.fit(scenario, [each for each, its in zip(records, folds) if its != fold], seed + 1 + fold, inherited)
            for fold in range(min(settings.folds, len(records)))
        ]
        self.player = Learnt(scenario, self._ask, self.priors, settings.options(), self.constants)

        views, pieces = 2 * len(self.ids), len(scenario.pieces) / 2
        self.round_views = int(np.clip(ROUND_ROWS / pieces, 2, views))
        moves = np.mean([dataset.index[game]["stages"] for game in self.ids]) / len(scenario.turns)
        self.checkpoint_every = max(round(self.round_views * moves / settings.batch), 1)
        self.steps_per_epoch = self.checkpoint_every * max(views / self.round_views, 1)
        self._round: tuple[int, list[Example]] = (-1, [])
        self._asked: list[Rows] = []

    def _ask(self, rows: Rows) -> np.ndarray:
        self._asked.append(rows)
        return self._predict(rows)

    @torch.no_grad()
    def _predict(self, rows: Rows) -> np.ndarray:
        return self.network(*self._tensors(rows)).cpu().numpy()

    def _tensors(self, arrays: tuple[np.ndarray, ...]) -> list[Tensor]:
        device = next(self.network.parameters()).device
        return [torch.from_numpy(array).to(device) for array in arrays]

    def _memory(self, game: Game, side: Side, rng: np.random.Generator) -> list[Game]:
        """A player's earlier training games or, to learn from twice as many cases, its later ones in reverse."""
        others = self.history.games(game.player(side), side, None, game.id)
        if game.started is None:
            return others
        later = [each for each in reversed(others) if each.started and each.started > game.started]
        choices = [games for games in (self.history.before(game, side), later) if games]
        return choices[rng.integers(len(choices))] if choices else []

    def _play(self, game_id: str, side: Side, sight: str, rng: np.random.Generator) -> list[Example]:
        scenario, settings, player = self.scenario, self.settings, self.player
        game = self.dataset.game(game_id)
        view, earlier = observe(scenario, game, side, sight), []
        if rng.random() < settings.bare_share:
            view = view.bare()
        if rng.random() < settings.memory_share:
            earlier = self._memory(game, other(side), rng)
        skips = rng.random() < settings.skip_share
        player.priors = self.fold_priors[self.fold_of[game_id]] if game_id in self.fold_of else self.priors
        truth, scored = stage_starts(scenario, game), scored_frames(scenario, game, side)
        state, examples = player.start(side, sight, earlier), []
        for index, observation in enumerate(view.observations):
            if skips and not scenario.moves(side, observation.stage):
                continue
            self._asked, again = [], state.evidence.stage == observation.stage
            state = player.update(state, observation)
            for rows in self._asked:
                stage = rows.labels[0, 0] + 1
                hexes = truth[stage, rows.labels[:, 1]]
                found = rows.candidates == hexes[:, None]
                # A move counts for more the more frames are scored on it; a second look at it counts half.
                frames = int((scored & (game.stage == stage) & (view.at_frame >= index)).sum())
                weights = (hexes != DESTROYED) * np.float32((0.5 + min(frames, 30) / 10) / (1 + again))
                examples.append(
                    Example(rows, np.where(found.any(axis=1), found.argmax(axis=1), found.shape[1]), weights)
                )
        return examples

    def _examples(self, number: int, process: int, processes: int) -> list[Example]:
        """The moves of this process's share of a round's views."""
        if self._round[0] != number:
            self._round, examples, views = (number, []), [], 2 * len(self.ids)
            self.network.eval()
            for place in range(number * self.round_views, (number + 1) * self.round_views)[
                process % self.round_views :: processes
            ]:
                epoch, place = divmod(place, views)
                view = int(np.random.default_rng([self.seed, epoch]).permutation(views)[place])
                sight = self.sights[(epoch + view // 2) % len(self.sights)]
                examples += self._play(
                    self.ids[view // 2], SIDES[view % 2], sight, np.random.default_rng([self.seed, epoch, view])
                )
            self.network.train()
            self._round = (
                number,
                [examples[index] for index in np.random.default_rng([self.seed, number]).permutation(len(examples))],
            )
        return self._round[1]

    def loss(self, step: int, process: int, processes: int) -> tuple[Tensor, float]:
        number, within = divmod(step, self.checkpoint_every)
        examples = self._examples(number, process, processes)
        if not examples:  # every piece was in sight throughout
            return torch.stack([each.sum() for each in self.network.parameters()]).sum() * 0, 0.0
        # Each step takes an equal slice, so that a round uses each of its moves once.
        first, last = (len(examples) * end // self.checkpoint_every for end in (within, within + 1))
        rows, answers, weights = zip(*(examples[index % len(examples)] for index in range(first, max(last, first + 1))))
        answer, weight, *inputs = self._tensors((np.concatenate(answers), np.concatenate(weights), *joined(list(rows))))
        chances, total = self.network(*inputs), weight.sum().clamp(min=1e-6)
        loss = -(weight * (chances.gather(1, answer[:, None])[:, 0] + 1e-9).log()).sum() / total
        return loss, float((weight * (chances[:, :-1].argmax(dim=1) == answer)).sum() / total)

    def predictor(self) -> Learnt:
        return Learnt(self.scenario, self._predict, self.priors, self.settings.options(), self.constants)

    def export(self, folder: Path) -> dict[str, float]:
        player = self.player
        self._asked, state = [], player.start("red")
        evidence: Knowledge = state.evidence
        player.advance(Move(state.start, evidence, evidence), evidence.blank(2), state.learnt)
        example = tuple(self._tensors(joined(self._asked * 3)))  # an axis of one would be fixed at one
        shapes: Any = [{0: torch.export.Dim.DYNAMIC} for _ in example]
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                self.network, example, input_names=Rows._fields, dynamic_shapes=shapes, dynamo=True, verbose=False
            )
        assert program is not None
        for node in program.model.graph.all_nodes():
            node.metadata_props.clear()  # stack traces, with this machine's paths
        with atomic(folder / GRAPH) as scratch:
            program.save(scratch, external_data=False)
        self.priors.save(folder / PRIORS)
        return asdict(self.constants)
