"""Commands that train and compare models."""

import re
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from fogcast.cli import options
from fogcast.cli.printing import note, print_json, say, table

TaskName = Annotated[str, Option("--task", help="location, exposure, win or action.")]
SplitName = Annotated[str, Option("--split", help="train, val, test or all.")]
BenchmarkSight = Annotated[
    str | None, Option("--sight", help="game or published. Default: game, but published for locations where recorded.")
]
Bare = Annotated[bool, Option("--bare", help="Give only hexes: no attribute, objective or shot.")]
Seeds = Annotated[int, Option("--seeds", min=1, help="Train each network with this many seeds.")]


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
        str | None, Option("--from", metavar="MODEL", help="Adapt this run, or a shipped model.")
    ] = None,
    trust_code: options.TrustCode = False,
) -> None:
    """Train a model, keeping the checkpoint that does best on the validation games."""
    from fogcast import training

    settings = options.parsed_changes(changes) | ({"steps": steps} if steps else {})
    manifest = training.train(dataset, model, out, preset, settings, seed, resume, start_from, trust_code)
    if manifest:
        keys = list(manifest.history[-1])
        table(
            [key.replace("_", " ") for key in keys],
            ([f"{round(entry[key], 3):g}" if key in entry else "" for key in keys] for entry in manifest.history),
        )
        say(f"Saved {manifest.model} ({manifest.parameters:,} parameters) from step {manifest.best_step} to {out}")


def evaluate(
    dataset: options.DatasetPath,
    model: Annotated[list[str] | None, Option(help="May be repeated. Default: belief.")] = None,
    task: TaskName = "location",
    split: SplitName = "test",
    sight: BenchmarkSight = None,
    history: options.HistoryPath = None,
    bare: Bare = False,
    allow_trained: Annotated[bool, Option("--allow-trained", help="Score games that a model learnt from.")] = False,
    counted: options.Counted = None,
    trust_code: options.TrustCode = False,
    export: Annotated[Path | None, Option(help="Write a row for each target here: .csv or .parquet.")] = None,
    table_path: Annotated[Path | None, Option("--table", help="Write the figures here: .csv, .tex or .md.")] = None,
    reliability: Annotated[Path | None, Option(help="Draw the reliability plot here: .png, .pdf or .svg.")] = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Score models on the benchmark, with intervals and paired differences."""
    from fogcast import evaluation
    from fogcast.cli.results import print_results
    from fogcast.evaluation.tables import check_table, results_table

    options.check_outputs(force, export, table_path, reliability)
    outputs = [path.resolve() for path in (export, table_path, reliability) if path]
    if len(set(outputs)) < len(outputs):
        raise BadParameter("--export, --table and --reliability each need a file of their own")
    if reliability and task == "action":
        raise BadParameter("the action task has no reliability plot", param_hint="--reliability")
    if table_path:
        check_table(table_path)
    results = evaluation.evaluate(
        dataset, model, split, sight, history, bare, allow_trained,
        task=task, counted=counted, trust_code=trust_code, export=export, force=force,
    )  # fmt: skip
    if table_path:
        results_table(results).write(table_path)
    if reliability:
        from fogcast.render import charts, pictures

        pictures.save(charts.reliability_plot(results), reliability)
    if as_json:
        print_json(results)
    else:
        print_results(results, split)


def experiment(
    dataset: options.DatasetPath,
    model: Annotated[list[str], Option(help='May be repeated, and may have settings: "cnn-gru width=64".')],
    out: Annotated[Path, Option(help="The folder for runs, scores and results; an earlier one is continued.")],
    seeds: Seeds = 3,
    folds: Annotated[
        int | None, Option(min=2, help="Cross-validate over the training and validation games, in this many folds.")
    ] = None,
    preset: options.Preset = "quick",
    changes: options.Changes = None,
    task: TaskName = "location",
    split: SplitName = "test",
    sight: BenchmarkSight = None,
    history: options.HistoryPath = None,
    bare: Bare = False,
    counted: options.Counted = None,
    trust_code: options.TrustCode = False,
    as_json: options.AsJson = False,
) -> None:
    """Train and score any models over seeds and folds, with intervals that include the seeds."""
    from fogcast.cli.results import print_results
    from fogcast.workflows import experiment as workflow

    models = []
    for text in model:
        name, *pairs = re.split(r"\s+(?=\w+=)", text.strip())
        models.append((name, options.parsed_changes(pairs)))
    results = workflow.experiment(
        dataset, models, out, seeds, folds, preset, options.parsed_changes(changes), note,
        task=task, split=split, sight=sight, history=history, bare=bare, counted=counted, trust_code=trust_code,
    )  # fmt: skip
    if as_json:
        print_json(results)
    else:
        print_results(results, "cross-validated" if folds else split)
        say(f"\nWrote results.json, results.csv and results.tex in {out}")


def reproduce(
    dataset: options.DatasetPath,
    out: Annotated[Path, Option(help="The folder for runs and the report; an earlier one is continued.")],
    preset: options.Preset = "quick",
    only: Annotated[
        list[str] | None, Option(help="models, ablation, cnn-gru-depth, elp-net-depth or a run; repeatable.")
    ] = None,
    changes: options.Changes = None,
    seed: options.Seed = 0,
    seeds: Seeds = 1,
    figures: Annotated[str, Option(help="pdf or svg: each chart's format, beside PNG.")] = "pdf",
    no_training: Annotated[bool, Option("--no-training", help="Report only on the runs that have finished.")] = False,
) -> None:
    """Redo both papers' experiments, and write a report. Its verdicts need two seeds or more."""
    from fogcast.dataset import Dataset
    from fogcast.workflows import reproduce as workflow

    settings = options.parsed_changes(changes)
    report = workflow.reproduce(
        Dataset(dataset), out, preset, only or (), settings, seed, note,
        seeds=seeds, figures=figures, training=not no_training,
    )  # fmt: skip
    say(f"Wrote {report}")


COMMANDS = (models, train, evaluate, experiment, reproduce)
