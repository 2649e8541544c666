"""A run from start to saved model."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fogcast import __version__
from fogcast.dataset import Dataset
from fogcast.errors import FogcastError
from fogcast.files import refuse_existing, write_text
from fogcast.progress import working
from fogcast.registry.choice import saved_folder
from fogcast.registry.saved import CHECKPOINT, WEIGHTS, ModelManifest, check_scenario, hashed, require_training_extra
from fogcast.registry.settings import BeliefSettings, Settings, WindowSettings, settings_for

ADAPTING = {"learning_rate": 5e-4, "epochs": 3, "steps": None}


def train(
    dataset: Dataset | str | os.PathLike[str],
    model: str | None,
    out: str | os.PathLike[str],
    preset: str = "quick",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    resume: bool = False,
    start_from: str | None = None,
) -> ModelManifest | None:
    """Train `model` on the training games and save the checkpoint that does best on the validation games.

    `start_from` names a saved model to adapt. Under a launcher, only the main process gets the manifest back.
    """
    require_training_extra("training")
    dataset, folder = Dataset.of(dataset), Path(out)
    parent = saved_folder(start_from, dataset.scenario) if start_from else None
    inherited = ModelManifest.read(parent) if parent else None
    if parent and inherited:
        check_scenario(parent, inherited, dataset.scenario)
        if model not in (None, inherited.model):
            raise FogcastError(f"{start_from} is a {inherited.model} model, not {model}")
        model, settings = inherited.model, inherited.settings | ADAPTING | dict(settings or {})
    model = model or "belief"
    chosen = settings_for(model, preset, settings)
    if not dataset.ids("train"):
        raise FogcastError(f"{dataset.path} has no training games")
    named = any(dataset.index[game][key] for game in dataset.ids("train") for key in ("red_player", "blue_player"))
    if isinstance(chosen, BeliefSettings) and not named and not inherited:
        chosen = chosen.model_copy(update={"memory_share": 0.0})  # it cannot learn how far to trust a history
    if seed < 0:
        raise FogcastError("the seed must be 0 or more")
    if not resume:
        refuse_existing(folder, "choose another name, or pass --resume to continue that run")
    elif not (folder / CHECKPOINT).exists() and not (folder / "curves").is_dir():
        refuse_existing(folder, "it holds no checkpoint to resume from")
    return _run(dataset, model, chosen, seed, folder, parent, inherited)


def _run(
    dataset: Dataset,
    model: str,
    settings: Settings,
    seed: int,
    folder: Path,
    parent: Path | None,
    inherited: ModelManifest | None,
) -> ModelManifest | None:
    # PyTorch takes seconds to import, so bad arguments are refused before it.
    with working("Loading PyTorch"):
        import torch
        from accelerate import Accelerator

        from fogcast.networks.build import load_weights
        from fogcast.training.belief import BeliefTask
        from fogcast.training.checkpoint import Checkpoint, write_tensors
        from fogcast.training.loop import Trainer
        from fogcast.training.task import Task
        from fogcast.training.windows import WindowTask

    accelerator = Accelerator(cpu=not torch.cuda.is_available())
    accelerator.wait_for_everyone()  # all have checked the folder before the main process writes to it
    torch.manual_seed(seed)
    task: Task
    if isinstance(settings, BeliefSettings):
        task = BeliefTask(dataset, settings, seed, parent)
    else:
        assert isinstance(settings, WindowSettings)
        task = WindowTask(model, dataset, settings, seed)
    if parent:
        load_weights(task.network, parent / WEIGHTS)
    trainer = Trainer(task, accelerator)
    games = hashed(repr((dataset.scenario.fingerprint, dataset.ids("train"), dataset.ids("val"))))
    recipe = {"model": model, "seed": seed, "games": games, "from": inherited and hashed(inherited.model_dump_json())}
    checkpoint = Checkpoint(folder / CHECKPOINT, recipe | settings.model_dump(exclude={"steps", "epochs"}))
    if checkpoint.path.exists():
        checkpoint.restore(task.network, trainer.optimizer)
    trainer.run(checkpoint)
    manifest = None
    if accelerator.is_main_process:
        for leftover in folder.glob(".partial-*"):
            leftover.unlink()
        task.network.cpu().eval().load_state_dict(checkpoint.best)
        with working("Saving"):
            rules = task.export(folder)
        write_tensors(folder / WEIGHTS, checkpoint.best)
        manifest = ModelManifest(
            written_by=f"fogcast {__version__}",
            model=model,
            settings=settings.model_dump(),
            seed=seed,
            scenario=dataset.scenario.name,
            fingerprint=dataset.scenario.fingerprint,
            rules=rules,
            parameters=sum(each.numel() for each in task.network.parameters()),
            history=checkpoint.history,
            best_step=checkpoint.best_step,
            learnt_from=sorted({*map(hashed, dataset.ids("train")), *(inherited.learnt_from if inherited else ())}),
        )
        write_text(folder / "manifest.json", manifest.model_dump_json(indent=1) + "\n")
    accelerator.end_training()
    return manifest
