"""Commands that train and compare models."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fogcast.cli import options
from fogcast.cli.printing import note, print_json, say, table


def models(as_json: options.AsJson = False) -> None:
    """List the models."""
    from fogcast.registry import catalogue

    rows = catalogue()
    if as_json:
        print_json(rows)
    else:
        table(
            ["name", "needs", "shipped for", "what it is"],
            ([row["name"], row["needs"], ", ".join(row["shipped_for"]), row["about"]] for row in rows),
        )


def train(
    dataset: options.DatasetPath,
    out: Annotated[Path, Option(help="The run's folder.")],
    model: Annotated[str | None, Option(help="A name from `fogcast models`, or module:name. Default: belief.")] = None,
    preset: options.Preset = "quick",
    changes: options.Changes = None,
    seed: options.Seed = 0,
    steps: Annotated[
        int | None, Option(min=1, help="Train for this many steps, instead of the preset's epochs.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run from its checkpoint.")] = False,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Adapt this run, or the shipped `belief`.")
    ] = None,
) -> None:
    """Train a model, keeping the checkpoint that does best on the validation games."""
    from fogcast import training

    settings = options.parsed_changes(changes) | ({"steps": steps} if steps else {})
    manifest = training.train(dataset, model, out, preset, settings, seed, resume, start_from)
    if manifest:
        keys = list(manifest.history[-1])
        table(
            [key.replace("_", " ") for key in keys],
            ([f"{round(entry[key], 3):g}" for key in keys] for entry in manifest.history),
        )
        say(f"Saved {manifest.model} ({manifest.parameters:,} parameters) from step {manifest.best_step} to {out}")


def evaluate(
    dataset: options.DatasetPath,
    model: Annotated[
        list[str] | None, Option(help="May be repeated. Default: the shipped model, or else rules.")
    ] = None,
    split: Annotated[str, Option(help="train, val, test or all.")] = "test",
    sight: Annotated[
        str | None, Option(help="published or game. Default: published where masks were recorded.")
    ] = None,
    history: options.HistoryPath = None,
    bare: Annotated[bool, Option("--bare", help="Give only hexes: no attribute, objective or shot.")] = False,
    allow_trained: Annotated[bool, Option("--allow-trained", help="Score games that a model learnt from.")] = False,
    counted: options.Counted = None,
    trust_code: options.TrustCode = False,
    reliability: Annotated[Path | None, Option(help="Draw the reliability plot here.")] = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Score models on the benchmark, with intervals and paired differences."""
    from fogcast import evaluation
    from fogcast.cli.results import print_results

    options.check_outputs(force, reliability)
    results = evaluation.evaluate(
        dataset, model, split, sight, history, bare, allow_trained, counted=counted, trust_code=trust_code
    )
    if as_json:
        print_json(results)
    else:
        print_results(results, split)
    if reliability:
        from fogcast.render import charts, pictures

        pictures.save(charts.reliability_plot(results), reliability)


def reproduce(
    dataset: options.DatasetPath,
    out: Annotated[Path, Option(help="The folder for runs and the report; an earlier one is continued.")],
    preset: options.Preset = "quick",
    only: Annotated[
        list[str] | None, Option(help="models, ablation, cnn-gru-depth, elp-net-depth or a run; repeatable.")
    ] = None,
    changes: options.Changes = None,
    seed: options.Seed = 0,
) -> None:
    """Redo both papers' experiments, and write a report."""
    from fogcast.dataset import Dataset
    from fogcast.workflows import reproduce as workflow

    settings = options.parsed_changes(changes)
    say(f"Wrote {workflow.reproduce(Dataset(dataset), out, preset, only or (), settings, seed, note)}")


COMMANDS = (models, train, evaluate, reproduce)
