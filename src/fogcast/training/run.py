"""A run from start to saved model."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fogcast import __version__
from fogcast.dataset import Dataset
from fogcast.errors import FogcastError
from fogcast.files import refuse_existing, write_text, writing
from fogcast.networks.settings import Settings, WindowSettings
from fogcast.progress import working
from fogcast.registry.choice import SHIPPED, saved_folder
from fogcast.registry.saved import (
    CHECKPOINT,
    COUNTS,
    MANIFEST,
    WEIGHTS,
    ModelManifest,
    SavedModel,
    digest,
    hashed,
    require_training_extra,
)
from fogcast.registry.settings import BeliefSettings, settings_for

if TYPE_CHECKING:
    from fogcast.training.task import Task

ADAPTING = {"learning_rate": 5e-4, "epochs": 3, "steps": None}
SHAPE = ("width", "blocks", "candidates")  # the settings that tuning takes from `general`


def train(
    dataset: Dataset | str | os.PathLike[str],
    model: str | None,
    out: str | os.PathLike[str],
    preset: str = "quick",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    resume: bool = False,
    start_from: str | None = None,
    trust_code: bool = False,
) -> ModelManifest | None:
    """Train `model` on the training games and save the checkpoint that does best on the validation games.

    `start_from` names a saved model to adapt; `belief` starts from `general` unless it does. Under a launcher, only
    the main process gets the manifest back.
    """
    require_training_extra("training")
    dataset, settings = Dataset.of(dataset), dict(settings or {})
    scenario, parent = dataset.scenario, None
    if start_from is not None or model in (None, "belief"):
        parent = _parent(dataset, start_from, model, trust_code)
        model, earlier = parent.manifest.model, parent.manifest.settings
        is_general = parent.manifest.fingerprint is None
        settings = ({key: earlier[key] for key in SHAPE} if is_general else earlier | ADAPTING) | settings
    assert model is not None
    chosen = settings_for(model, preset, settings)
    if not dataset.ids("train"):
        raise FogcastError(f"{dataset.path} has no training games")

    def make_task() -> "Task":
        from fogcast.networks.build import load_weights
        from fogcast.training.tuning import TuningTask
        from fogcast.training.windows import WindowTask

        if isinstance(chosen, BeliefSettings) and parent:
            return TuningTask(dataset, chosen, seed, parent)
        assert isinstance(chosen, WindowSettings)
        task = WindowTask(model, dataset, chosen, seed)
        if parent:
            load_weights(task.network, parent.file(WEIGHTS))
        return task

    recipe = {
        "games": hashed(repr((scenario.fingerprint, dataset.ids("train"), dataset.ids("val")))),
        "from": parent and hashed(parent.manifest.model_dump_json()),
    }
    learnt_from = sorted({*map(hashed, dataset.ids("train")), *(parent.manifest.learnt_from if parent else ())})
    about = {"model": model, "scenario": scenario.name, "fingerprint": scenario.fingerprint, "learnt_from": learnt_from}
    return run(make_task, chosen, seed, Path(out), resume, recipe, about)


def _parent(dataset: Dataset, start_from: str | None, model: str | None, trust_code: bool) -> SavedModel:
    folder = SHIPPED / "general" if start_from is None else saved_folder(start_from, dataset.scenario)
    # Whoever names the code as the model has asked for it to be run.
    parent = SavedModel.open(folder, dataset.scenario, trust_code or model == ModelManifest.read(folder).model)
    if model not in (None, parent.manifest.model):
        raise FogcastError(f"{start_from} is a {parent.manifest.model} model, not {model}")
    return parent


def _check_folder(folder: Path, resume: bool) -> None:
    if not resume:
        refuse_existing(folder, "choose another name, or pass --resume to continue that run")
    elif not (folder / CHECKPOINT).exists():
        if (folder / MANIFEST).exists() or (folder / WEIGHTS).exists():
            raise FogcastError(
                f"{folder} holds a finished model but no checkpoint to resume from; to go on from its weights, "
                f"pass --from {folder} and another --out"
            )
        if not (folder / "curves").is_dir():  # which a run that was killed before its first checkpoint leaves
            refuse_existing(folder, "it holds no checkpoint to resume from")


def run(
    make_task: Callable[[], "Task"],
    settings: Settings,
    seed: int,
    folder: Path,
    resume: bool,
    recipe: dict[str, Any],
    about: dict[str, Any],
) -> ModelManifest | None:
    """`recipe` is what else must be the same to resume, and `about` what the manifest says of the model's origin."""
    if seed < 0:
        raise FogcastError("the seed must be 0 or more")
    _check_folder(folder, resume)
    # PyTorch takes seconds to import, so bad arguments are refused before it.
    with working("Loading PyTorch"):
        import torch
        from accelerate import Accelerator

        from fogcast.training.checkpoint import Checkpoint, snapshot, write_tensors
        from fogcast.training.loop import Trainer

    accelerator = Accelerator(cpu=not torch.cuda.is_available())
    accelerator.wait_for_everyone()  # all have checked the folder before the main process writes to it
    torch.manual_seed(seed)
    task = make_task()
    trainer = Trainer(task, accelerator)
    recipe = {"model": about["model"], "seed": seed} | recipe | settings.model_dump(exclude={"steps", "epochs"})
    checkpoint = Checkpoint(folder / CHECKPOINT, recipe)
    if checkpoint.path.exists():
        checkpoint.restore(task.network, trainer.optimizer)
    elif task.has_head_start and accelerator.is_main_process and (figures := task.validate()):
        checkpoint.history.append({"step": 0, "seconds": 0} | {f"val_{name}": value for name, value in figures.items()})
        checkpoint.best = snapshot(task.network)
    with writing(folder):
        trainer.run(checkpoint)
    manifest = None
    if accelerator.is_main_process:
        for leftover in folder.glob(".partial-*"):
            leftover.unlink()
        exported = task.export(folder)
        write_tensors(folder / WEIGHTS, checkpoint.best)
        manifest = ModelManifest(
            written_by=f"fogcast {__version__}",
            settings=settings.model_dump(),
            seed=seed,
            parameters=sum(each.numel() for each in task.network.parameters()),
            history=checkpoint.history,
            best_step=checkpoint.best_step,
            digests={name: digest(folder / name) for name in (WEIGHTS, COUNTS) if (folder / name).exists()},
            **about,
            **exported,
        )
        write_text(folder / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
    accelerator.wait_for_everyone()  # a process that leaves early can abort, and the launcher then kills the export
    accelerator.end_training()
    return manifest
