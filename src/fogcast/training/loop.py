"""The training loop."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import convert_to_fp32
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from fogcast.errors import FogcastError
from fogcast.networks.settings import Settings
from fogcast.progress import track
from fogcast.training.checkpoint import Checkpoint, snapshot
from fogcast.training.task import Task

SAVE_SECONDS, SAVE_RATIO = 20, 20  # between checkpoints: at least this long, and this many times as long as one takes
WARM_UP = 0.1


def learning_rate(settings: Settings, step: int, steps: int, steps_per_epoch: float) -> float:
    if settings.schedule == "epoch-decay":
        return settings.learning_rate * settings.decay ** (step // steps_per_epoch)
    done = (step + 0.5) / steps
    return settings.learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


def uses_bfloat16(settings: Settings, device: torch.device) -> bool:
    if settings.precision != "auto":
        return settings.precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def _in_float32(forward: Callable[..., Any], device: torch.device, *inputs: Any, **named: Any) -> Any:
    with torch.autocast(device.type, enabled=False):
        return forward(*convert_to_fp32(inputs), **convert_to_fp32(named))


def keep_recurrence_in_float32(network: nn.Module, device: torch.device) -> None:
    """Under autocast cuDNN runs a GRU or an LSTM in float16, whatever was asked for, and small gradients vanish."""
    for module in network.modules():
        if isinstance(module, nn.RNNBase):
            module.forward = partial(_in_float32, module.forward, device)


class Trainer:
    def __init__(self, task: Task, accelerator: Accelerator) -> None:
        self.task, self.accelerator, self.settings = task, accelerator, task.settings
        self.network = task.network.to(accelerator.device)
        keep_recurrence_in_float32(self.network, accelerator.device)
        kind = torch.optim.Adam if self.settings.optimizer == "adam" else torch.optim.AdamW
        self.optimizer = kind(self.network.parameters(), weight_decay=self.settings.weight_decay, fused=True)
        self.steps = self.settings.steps or math.ceil(self.settings.epochs * task.steps_per_epoch)

    def step(self, step: int) -> tuple[float, float]:
        """One update; returns its loss and accuracy."""
        accelerator, settings = self.accelerator, self.settings
        process, processes = accelerator.process_index, accelerator.num_processes
        torch.manual_seed(int(np.random.SeedSequence([self.task.seed, step, process]).generate_state(1)[0]))
        self.optimizer.param_groups[0]["lr"] = learning_rate(settings, step, self.steps, self.task.steps_per_epoch)
        self.network.train()
        with torch.autocast(
            accelerator.device.type, torch.bfloat16, enabled=uses_bfloat16(settings, accelerator.device)
        ):
            loss, accuracy = self.task.loss(step, process, processes)
        if not loss.isfinite():
            raise FogcastError(f"the loss is not finite at step {step}; try a lower --set learning_rate")
        self.optimizer.zero_grad()
        loss.backward()
        if processes > 1:
            gradients = [each.grad for each in self.network.parameters() if each.grad is not None]
            mean = accelerator.reduce(torch.cat([each.flatten() for each in gradients]), "sum") / processes
            for gradient, part in zip(gradients, mean.split([each.numel() for each in gradients])):
                gradient.copy_(part.view(gradient.shape))
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), settings.clip, foreach=True)
        self.optimizer.step()
        return loss.item(), accuracy

    def run(self, checkpoint: Checkpoint) -> None:
        """Train from the checkpoint's step to the end. Only the main process validates and writes."""
        remaining = range(checkpoint.step, self.steps)
        if not self.accelerator.is_main_process:
            for step in remaining:
                self.step(step)
            return
        due = {math.ceil(self.steps * (n + 1) / self.settings.validations) for n in range(self.settings.validations)}
        clock = time.monotonic()
        next_save = clock + SAVE_SECONDS
        with SummaryWriter(str(checkpoint.path.parent / "curves"), purge_step=checkpoint.step + 1) as curves:
            for step in track(remaining, "Training"):
                loss, accuracy = self.step(step)
                checkpoint.step = step + 1
                checkpoint.recent = [total + new for total, new in zip(checkpoint.recent, (loss, accuracy, 1))]
                curves.add_scalar("train/loss", loss, checkpoint.step)
                curves.add_scalar("train/top1", accuracy, checkpoint.step)
                if checkpoint.step in due:
                    self._validate(checkpoint, curves, checkpoint.seconds + time.monotonic() - clock)
                now = time.monotonic()
                checkpoint.seconds, clock = checkpoint.seconds + now - clock, now
                if checkpoint.step == self.steps or (
                    now > next_save and checkpoint.step % self.task.checkpoint_every == 0
                ):
                    checkpoint.save(self.network, self.optimizer)
                    curves.flush()
                    next_save = time.monotonic() + max(SAVE_SECONDS, SAVE_RATIO * (time.monotonic() - now))

    def _validate(self, checkpoint: Checkpoint, curves: SummaryWriter, seconds: float) -> None:
        self.network.eval()
        figures = self.task.validate()
        for name, value in figures.items():
            curves.add_scalar(f"val/{name}", value, checkpoint.step)
        key, sign = f"val_{self.task.chosen_by}", -1 if self.task.chosen_by.endswith("nll") else 1
        loss, accuracy, count = checkpoint.recent
        entry = {
            "step": checkpoint.step,
            "seconds": round(seconds, 1),
            "train_loss": loss / count,
            "train_top1": accuracy / count,
        }
        entry |= {f"val_{name}": value for name, value in figures.items()}
        if key not in entry or all(sign * entry[key] > sign * earlier[key] for earlier in checkpoint.history):
            checkpoint.best, checkpoint.best_step = snapshot(self.network), checkpoint.step
        checkpoint.history.append(entry)
        checkpoint.recent = [0.0, 0.0, 0.0]
