"""Training, against the frame-by-frame loop."""

import statistics

from benchmarks.bench import Bench, row, seconds_of, timed
from fogcast import Dataset
from fogcast.registry.settings import NETWORKS, settings_for


def trainer_for(bench: Bench, name: str) -> object:
    from accelerate import Accelerator

    from fogcast.training.loop import Trainer
    from fogcast.training.windows import WindowTask

    return Trainer(WindowTask(name, Dataset(bench.games), settings_for(name, "paper"), 0), Accelerator(cpu=True))


def run(bench: Bench) -> None:
    from benchmarks import baseline

    released, published = map(baseline.windows_a_second, (baseline.RELEASED_WIDTH, baseline.PUBLISHED_WIDTH))
    trainer = trainer_for(bench, "cnn-gru")
    ours = 32 / statistics.median([seconds_of(trainer.step, step) for step in range(12)][2:])
    fifteen_epochs = 15 * len(trainer.task.examples) / released
    belief = timed("train", bench.games, "--out", bench.folder / "belief")
    row("what", "measured", "frame-by-frame loop", "ratio", header=True)
    row("`cnn-gru`, `paper` preset", f"{ours:.1f} windows/s", f"{published:.1f} windows/s", f"{ours / published:.1f}")
    row(
        "`belief`, the whole command",
        belief,
        f"{fifteen_epochs:,.0f} s at {released:.1f} windows/s",
        f"{fifteen_epochs / belief.seconds:.0f}",
    )


def paper_steps(bench: Bench) -> None:
    row("`paper` preset", "parameters", "loss at steps 1 and 2", "seconds for step 2", header=True)
    for name in list(NETWORKS)[1:]:
        trainer = trainer_for(bench, name)
        losses = [trainer.step(0)[0]]
        seconds = seconds_of(lambda trainer=trainer, losses=losses: losses.append(trainer.step(1)[0]))
        row(
            name,
            f"{sum(each.numel() for each in trainer.network.parameters()):,}",
            "{:.2f}, {:.2f}".format(*losses),
            f"{seconds:.1f}",
        )
        del trainer
