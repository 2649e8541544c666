"""The papers' examples, and training on them."""

import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fogcast.belief.knowledge import Perspective
from fogcast.dataset import Dataset
from fogcast.errors import FogcastError
from fogcast.evaluation.targets import scored_frames
from fogcast.features import papers
from fogcast.game import SIDES, Game, Side, observe
from fogcast.networks.build import window_network
from fogcast.networks.settings import WindowSettings
from fogcast.networks.window_predictor import WindowPredictor, checked_logits, tensors
from fogcast.progress import track
from fogcast.training.task import Task

IGNORED = -100  # cross_entropy's ignore_index


class PaperDataset(torch.utils.data.Dataset):
    """One item for each scored frame: the window of own-stage observations that ends there.

    Frames wait packed in a temporary file, about 1 kB each, and become planes only when they are asked for.
    """

    def __init__(
        self, dataset: Dataset | str | Path, split: str = "train", window: int = 10, sight: str | None = None
    ) -> None:
        dataset = Dataset.of(dataset)
        self.scenario, self.window, self.layout = dataset.scenario, window, papers.Layout.of(dataset.scenario)
        self.sight = sight or self.scenario.benchmark_sight
        layout = self.layout
        self._record = np.dtype(
            [
                ("colour", "i1"),
                ("own", "i4", layout.pieces),
                ("enemy", "i4", layout.pieces),
                ("hidden", "u1", (layout.classes, -(-layout.hexes // 8))),
                ("vector", "?", layout.bits),
                ("location", "i4", layout.pieces),
                ("action", "i4"),
                ("result", "i1"),
                ("earlier", "i4"),  # frames before it in its view
            ]
        )
        ends, count = [np.zeros(0, np.intp)], 0
        with tempfile.TemporaryFile() as file:  # the mapping outlives the handle
            for game in map(dataset.game, track(dataset.ids(split), "Reading games")):
                for side in SIDES:
                    records, scored = self._view(game, side)
                    file.write(records.tobytes())
                    ends.append(count + scored)
                    count += len(records)
            self._ends = np.concatenate(ends)
            if not len(self._ends):
                raise FogcastError(f"{dataset.path} has no scored frame in its {split} games")
            file.flush()
            self._frames = np.memmap(file, self._record, "r")

    def _view(self, game: Game, side: Side) -> tuple[np.ndarray, np.ndarray]:
        """A view's distinct own-stage frames, and the index among them of each frame that is scored."""
        scenario, layout, viewer = self.scenario, self.layout, Perspective(self.scenario, side, self.sight)
        view = observe(scenario, game, side, self.sight)
        kept = np.flatnonzero([scenario.moves(side, each.stage) for each in view.observations])
        records = np.zeros(len(kept), self._record)
        if not len(kept):
            return records, kept
        encoded = papers.Frames.stack([papers.encode(viewer, layout, view.observations[index]) for index in kept])
        for name, array in encoded._asdict().items():
            records[name] = array
        # A shot can change an observation and no feature; the predictor passes over such repeats too.
        fresh = np.concatenate([[True], records[1:] != records[:-1]])
        first, last = (np.searchsorted(view.at_frame, kept, side=end) for end in ("left", "right"))
        records["location"] = papers.location_labels(scenario, layout, game, side)[first]
        records["action"] = papers.action_labels(scenario, layout, game, side)[last - 1]
        records["result"], records["earlier"] = papers.result_label(game), np.cumsum(fresh) - 1
        scored = view.at_frame[scored_frames(scenario, game, side)][scenario.warm_up :]
        return records[fresh], records["earlier"][np.searchsorted(kept, scored)]

    def __len__(self) -> int:
        return len(self._ends)

    def batch(self, items: np.ndarray, device: torch.device | str = "cpu") -> dict[str, Tensor]:
        """As `__getitem__`, with a leading axis of items."""
        ends = self._ends[items]
        back = np.minimum(np.arange(self.window)[::-1], self._frames["earlier"][ends][:, None])
        records = self._frames[(ends[:, None] - back).ravel()]
        frames = papers.Frames(*(np.ascontiguousarray(records[name]) for name in papers.Frames._fields))
        planes, vector = tensors(self.scenario, self.layout, frames, torch.device(device))
        labels = {name: records[name] for name in ("location", "action", "result")}
        labels["target"] = np.where(frames.enemy == papers.HIDDEN, records["location"], IGNORED)
        batch = {name: torch.from_numpy(array.astype(np.int64)).to(device) for name, array in labels.items()}
        return {
            name: each.unflatten(0, back.shape) for name, each in {"planes": planes, "vector": vector, **batch}.items()
        }

    def __getitem__(self, item: int) -> dict[str, Tensor]:
        """`planes` [window, 19, rows, cols], `vector` [window, 300], `location` and `target` [window, pieces],
        `action` and `result` [window]."""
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


class WindowTask(Task):
    chosen_by = "top1"  # as in the papers

    def __init__(self, model: str, dataset: Dataset, settings: WindowSettings, seed: int) -> None:
        super().__init__(dataset, settings, seed)
        self.network: nn.Module = window_network(model, settings, self.scenario)
        self.examples = PaperDataset(dataset, "train", settings.window, settings.sight)
        self.sights = [self.examples.sight]
        self.steps_per_epoch = self._batches = max(len(self.examples) // settings.batch, 1)
        self._order = (-1, np.zeros(0, np.intp))

    def loss(self, step: int, process: int, processes: int) -> tuple[Tensor, float]:
        epoch, number = divmod(step, self._batches)
        if self._order[0] != epoch:
            self._order = epoch, np.random.default_rng([self.seed, epoch]).permutation(len(self.examples))
        items = np.resize(
            self._order[1][number * self.settings.batch :][: self.settings.batch], max(self.settings.batch, processes)
        )
        batch = self.examples.batch(items[process::processes], next(self.network.parameters()).device)
        logits = checked_logits(self.network, self.examples.layout, batch["planes"], batch["vector"])
        last = batch["target"][:, -1]
        accuracy = (logits[:, -1].argmax(dim=-1) == last).sum() / (last != IGNORED).sum().clamp(min=1)
        return location_loss(logits, batch["target"]), float(accuracy)

    def predictor(self) -> WindowPredictor:
        return WindowPredictor(self.scenario, self.network, self.examples.window)
