"""The papers' examples, and training on them."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fogcast.dataset import Dataset
from fogcast.errors import FogcastError
from fogcast.evaluation.scoring import Entrant, score_games
from fogcast.evaluation.targets import frames_after_warm_up
from fogcast.evaluation.tasks import TASKS
from fogcast.features import papers
from fogcast.features.window import Window, shared_frames
from fogcast.game import SIDES, Game, Side, observe
from fogcast.model.action_labels import action_labels
from fogcast.networks.build import window_network
from fogcast.networks.settings import PluginSettings, WindowSettings
from fogcast.networks.window_predictor import WindowPredictor, checked_heads, tensors
from fogcast.progress import track
from fogcast.training.task import Task, validation_figures

IGNORED = -100  # cross_entropy's ignore_index
LABELS = ("location", "action", "result", "won")


class PaperDataset(torch.utils.data.Dataset):
    """One item for each scored frame: the window of observations that ends there.

    Frames wait packed in a temporary file, about 1 kB each, and become planes only when they are asked for.
    """

    def __init__(
        self,
        dataset: Dataset | str | Path,
        split: str = "train",
        window: int = 10,
        sight: str | None = None,
        enemy_stages: bool = False,
    ) -> None:
        dataset = Dataset.of(dataset)
        self.scenario, self.window, self.enemy_stages = dataset.scenario, window, enemy_stages
        self.sight = sight or self.scenario.benchmark_sight
        self.layout = layout = papers.Layout.of(dataset.scenario)
        self._record = np.dtype(
            [
                ("colour", "i1"),
                ("own", "i4", (layout.pieces,)),
                ("enemy", "i4", (layout.pieces,)),
                ("hidden", "u1", (layout.classes, -(-layout.hexes // 8))),
                ("vector", "?", (layout.bits,)),
                ("location", "i4", (layout.pieces,)),
                ("action", "i4"),
                ("result", "i1"),
                ("won", "i1"),
            ]
        )
        items, count = [], 0
        with tempfile.TemporaryFile() as file:  # the mapping outlives the handle
            for game in track(dataset.games(split), "Reading games", len(dataset.ids(split))):
                for side in SIDES:
                    if frames_after_warm_up(self.scenario, game, side).any():
                        records, windows = self._view(game, side)
                        file.write(records.tobytes())
                        items.append(count + windows)
                        count += len(records)
            if not items:
                raise FogcastError(f"{dataset.path} has no scored frame in its {split} games")
            file.flush()
            self._items = np.concatenate(items)  # [items, window] places in `_frames`
            self._frames = np.memmap(file, self._record, "r")

    def _view(self, game: Game, side: Side) -> tuple[np.ndarray, np.ndarray]:
        """A view's distinct frames with their labels, and [scored frames, window] indices into them."""
        scenario, layout, view = self.scenario, self.layout, observe(self.scenario, game, side, self.sight)
        empty = Window.empty(scenario, side, self.sight, self.window, self.enemy_stages)
        _, *windows = itertools.accumulate(view.observations, Window.then, initial=empty)
        scored = view.at_frame[frames_after_warm_up(scenario, game, side)]
        frames, items = shared_frames([windows[index] for index in scored])
        records = np.zeros(len(frames), self._record)
        for name, array in papers.Frames.stack(frames)._asdict().items():
            records[name] = array

        made_by: dict[int, int] = {}  # a frame's identity -> the observation that first gave it
        for index, window in enumerate(windows):
            made_by.setdefault(id(window.latest), index)
        observations = [made_by[id(frame)] for frame in frames]
        first, end = (np.searchsorted(view.at_frame, observations, side=which) for which in ("left", "right"))
        records["location"] = papers.location_labels(scenario, layout, game, side)[first]
        records["action"] = action_labels(scenario, game, side)[end - 1]
        records["result"] = papers.result_label(game)
        records["won"] = game.winner == side if game.winner in SIDES else IGNORED
        return records, items

    def __len__(self) -> int:
        return len(self._items)

    def batch(self, items: np.ndarray, device: torch.device | str = "cpu") -> dict[str, Tensor]:
        """As `__getitem__`, with a leading axis of items."""
        windows = self._items[items]
        records = self._frames[windows.ravel()]
        frames = papers.Frames(*(np.ascontiguousarray(records[name]) for name in papers.Frames._fields))
        labels = {name: records[name] for name in LABELS}
        hidden = (frames.enemy == papers.HIDDEN) & (records["location"] >= 0)
        labels["target"] = np.where(hidden, records["location"], IGNORED)
        batch = {name: torch.from_numpy(array.astype(np.int64)).to(device) for name, array in labels.items()}
        batch["planes"], batch["vector"] = tensors(self.scenario, self.layout, frames, torch.device(device))
        return {name: each.unflatten(0, windows.shape) for name, each in batch.items()}

    def __getitem__(self, item: int) -> dict[str, Tensor]:
        """`planes` [window, 19, rows, cols], `vector` [window, 300], `location` and `target` [window, pieces],
        `action`, `result` and `won` [window]."""
        return {name: each[0] for name, each in self.batch(np.array([item])).items()}

    def published_layout(self, item: int) -> tuple[Tensor, Tensor]:
        """The papers' own tensor [window, 25, rows, cols] and vector [window, 301], whose ends are labels."""
        example = self[item]
        labels = functional.one_hot(example["location"] + 1, self.layout.hexes + 1)[..., 1:]
        tensor = torch.cat([example["planes"], labels.unflatten(-1, (self.layout.rows, self.layout.cols))], dim=1)
        return tensor, torch.cat([example["vector"], example["result"][:, None]], dim=1)


def location_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy over hidden living pieces, divided by windows x steps x pieces.

    That is the first paper's equation 6, and ELP-Net's equation 13 times the constant hexes / pieces.
    """
    return functional.cross_entropy(logits.flatten(0, 2), target.flatten(), reduction="sum") / target.numel()


def head_loss(head: str, logits: Tensor, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """A head's loss over every step, and its accuracy at the last."""
    if head == "result":
        label, guess = batch["won"], logits > 0
        losses = functional.binary_cross_entropy_with_logits(logits, (label == 1).float(), reduction="none")
        loss = (losses * (label != IGNORED)).mean()
    elif head == "action":
        label, guess = batch["action"], logits.argmax(dim=-1)
        loss = functional.cross_entropy(logits.flatten(0, 1), label.flatten())
    else:
        label, guess = batch["target"], logits[:, -1:].argmax(dim=-1)
        loss = location_loss(logits, label)
    return loss, (guess[:, -1] == label[:, -1]).sum() / (label[:, -1] != IGNORED).sum().clamp(min=1)


class WindowTask(Task):
    def __init__(self, model: str, dataset: Dataset, settings: WindowSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.dataset, self.scenario = dataset, dataset.scenario
        self.network: nn.Module = window_network(model, settings, self.scenario).eval()
        self.examples = PaperDataset(dataset, "train", settings.window, settings.sight, settings.enemy_stages)
        self.steps_per_epoch = self._batches = max(len(self.examples) // settings.batch, 1)
        self._order = (-1, np.zeros(0, np.intp))
        self.heads = {"location": 1.0}  # what the loss of each counts for; the first one chooses the checkpoint
        if isinstance(settings, PluginSettings):
            returned = self.predictor().heads([self.predictor().start("red", self.examples.sight)])
            weights = self.heads | {"action": settings.action_weight, "result": settings.result_weight}
            self.heads = {head: weight for head, weight in weights.items() if head in returned}
        self.chosen_by = {"location": "top1", "action": "action_top1", "result": "win_nll"}[next(iter(self.heads))]

    def loss(self, step: int, process: int, processes: int) -> tuple[Tensor, float]:
        epoch, number = divmod(step, self._batches)
        if self._order[0] != epoch:
            self._order = epoch, np.random.default_rng([self.seed, epoch]).permutation(len(self.examples))
        size = self.settings.batch
        items = np.resize(self._order[1][number * size : (number + 1) * size], max(size, processes))
        batch = self.examples.batch(items[process::processes], next(self.network.parameters()).device)
        logits = checked_heads(self.network, self.examples.layout, batch["planes"], batch["vector"])
        losses, accuracies = zip(*(head_loss(head, logits[head], batch) for head in self.heads))
        weighted = [loss * weight for loss, weight in zip(losses, self.heads.values())]
        return torch.stack(weighted).sum(), float(accuracies[0])

    def predictor(self) -> WindowPredictor:
        return WindowPredictor(self.scenario, self.network, self.examples.window, self.examples.enemy_stages)

    def validate(self) -> dict[str, float]:
        figures: dict[str, float] = {}
        if "location" in self.heads:
            figures |= validation_figures(self.predictor(), self.dataset, self.settings, [self.examples.sight])
        if "action" in self.heads and (found := self._validated("action")):
            figures |= {"action_nll": found["nll"], "action_top1": found["top"]["1"]}
        if "result" in self.heads and (found := self._validated("win")):
            figures |= {"win_nll": found["nll"]}
        return figures

    def _validated(self, name: str) -> dict:
        """The figures of one of the benchmark's other tasks; empty where it has no target."""
        ids, task = self.dataset.ids("val")[: self.settings.validation_games], TASKS[name]
        if not ids:
            return {}
        entrants, games = [Entrant(self.predictor())], self.dataset.read(ids)
        (outcomes,) = score_games(entrants, self.scenario, games, self.examples.sight, task.scorer)
        return task.result(outcomes, self.scenario, np.ones((2, len(ids))), None) if len(outcomes) else {}
