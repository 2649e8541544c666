"""All that a run needs to go on, in one file that is replaced atomically."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from fogcast.errors import FogcastError
from fogcast.files import atomic


def snapshot(network: nn.Module) -> dict[str, Tensor]:
    return {name: each.detach().to("cpu", copy=True).contiguous() for name, each in network.state_dict().items()}


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    with atomic(path) as scratch:
        scratch.touch()
        usual = scratch.stat().st_mode  # safetensors makes files that only their owner can read
        save_file(tensors, scratch, metadata)
        scratch.chmod(usual)


@dataclass
class Checkpoint:
    path: Path
    recipe: dict[str, Any]  # what must be the same to resume: model, settings, seed and games
    step: int = 0
    seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)
    recent: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])  # loss, accuracy and steps since validation
    best_step: int = 0
    best: dict[str, Tensor] = field(default_factory=dict)

    _PROGRESS = ("recipe", "step", "seconds", "history", "recent", "best_step")

    def save(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        tensors = {f"network/{name}": each for name, each in snapshot(network).items()}
        tensors |= {f"best/{name}": each for name, each in self.best.items()}
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": each.cpu().contiguous() for name, each in moments.items()}
        write_tensors(self.path, tensors, {name: json.dumps(getattr(self, name)) for name in self._PROGRESS})

    def restore(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        groups: dict[str, dict[str, Tensor]] = {"network": {}, "best": {}, "optimizer": {}}
        try:
            with safe_open(self.path, "pt") as file:
                saved = {name: json.loads(text) for name, text in file.metadata().items()}
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    group, _, name = key.partition("/")
                    groups[group][name] = file.get_tensor(key).clone()
        except (OSError, SafetensorError, AttributeError, KeyError, ValueError) as error:
            raise FogcastError(f"{self.path}: damaged ({error})") from None
        for name, value in self.recipe.items():
            if saved["recipe"].get(name, value) != value:  # an earlier release's run lacks the newer settings
                raise FogcastError(
                    f"{self.path.parent} was started with {name}={saved['recipe'].get(name)}, not {value}; "
                    "resume it with the same arguments"
                )
        for name in self._PROGRESS:
            setattr(self, name, saved[name])
        self.best = groups["best"]
        try:
            network.load_state_dict(groups["network"])
        except RuntimeError:
            raise FogcastError(f"{self.path} is of another network than this one; train in a new folder") from None
        parameters, state = optimizer.param_groups[0]["params"], optimizer.state_dict()
        for key, each in groups["optimizer"].items():
            index, name = key.split("/")
            # The fused optimiser reads raw memory, so a moment must be laid out like its parameter.
            laid_out = each if name == "step" else torch.empty_like(parameters[int(index)]).copy_(each)
            state["state"].setdefault(int(index), {})[name] = laid_out
        optimizer.load_state_dict(state)
