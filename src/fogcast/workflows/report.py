"""A reproduction's report: the papers' tables and figures, from whichever runs have finished."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from fogcast import __version__
from fogcast.evaluation.benchmark import summarise
from fogcast.evaluation.intervals import resamples
from fogcast.evaluation.metrics import TOP_K, figures
from fogcast.evaluation.tables import Cell, Number, Table
from fogcast.files import write_text
from fogcast.render import charts
from fogcast.render.pictures import save
from fogcast.workflows import published as papers
from fogcast.workflows.claims import Evidence, claims_table
from fogcast.workflows.run_pictures import heat_maps, learnt_graph, training_curves

PROTOCOL = """\
Our figures and the published ones are not from one protocol:

- The authors scored their own test games. We score this dataset's.
- They kept a frame for every action. The published feature files keep only moves, about a fifth fewer.
- They chose checkpoints on the test games. We choose on validation games.
- Their labels and sightings have faults that the importer mends.
- `quick` networks are narrower and train for part of one epoch. `paper` has the published sizes and settings.

A figure is the mean over its run's seeds. Intervals are 95%, over games and seeds; with one seed, over games alone."""
KEYS = [str(k) for k in TOP_K]


class Report:
    """Each method gives the paragraphs of some sections, and writes their tables and charts beside the report."""

    def __init__(self, evidence: Evidence, out: Path, vector_format: str) -> None:
        self.evidence, self.out, self.vector_format = evidence, out, vector_format
        self.scenario = scenario = evidence.dataset.scenario
        self.results = {
            name: summarise({name: outcomes}, scenario, evidence.games, scenario.benchmark_sight)[0]
            for name, outcomes in evidence.on_test.items()
        }
        self.main = [name for name in papers.EXPERIMENTS["models"] if name in self.results]

    def picture(self, name: str, figure: Figure) -> str:
        for suffix in ("png", self.vector_format):
            save(figure, self.out / f"{name}.{suffix}")
        return f"![{name}]({name}.png)"

    def table(self, name: str, table: Table) -> str:
        for suffix in ("csv", "tex"):
            table.write(self.out / "tables" / f"{name}.{suffix}")
        return table.markdown()

    def top(self, name: str, k: str) -> Number | None:
        return Number.of(self.results[name], "top", k, interval=k in ("1", "10"))

    def accuracy(self, labels: Mapping[str, str]) -> Table:
        """For each run in `labels` that has finished: our figures, and the published ones."""
        rows: list[list[Cell]] = []
        for name in filter(self.results.__contains__, labels):
            result, seeds = self.results[name], len(self.evidence.runs.get(name, ())) or None
            nll = Number.of(result, "nll", interval=False, style=".2f")
            per_move = result["per_move"] and Number.of(result["per_move"], "top", "1", interval=False)
            rows.append([labels[name], *(self.top(name, k) for k in KEYS), nll, per_move, seeds])
            if published := papers.PUBLISHED.get(name):
                theirs = [Number(published[k]) if k in published else None for k in KEYS]
                rows.append([f"{labels[name]}, as published", *theirs, None, None, None])
        return Table(["model", *(f"top-{k}" for k in KEYS), "log loss", "per-move top-1", "seeds"], rows)

    def about(self, preset: str, settings: Mapping[str, Any]) -> Iterator[str]:
        dataset, scenario = self.evidence.dataset, self.scenario
        counts = (len(dataset.ids(split)) for split in ("train", "val", "test"))
        rows = [
            ("dataset", f"{dataset.path.resolve().name} ({scenario.name}, {scenario.fingerprint})"),
            ("games", "{} training, {} validation and {} test games".format(*counts)),
            ("targets", f"{self.results['uniform']['targets']:,}, under `{scenario.benchmark_sight}` sight"),
            ("preset", f"`{preset}`"),
            ("`--set`", " ".join(f"{key}={value}" for key, value in settings.items()) or "nothing"),
            ("version", f"Fogcast {__version__}"),
        ]
        yield self.table("about", Table(["about", "this reproduction"], rows))
        runs = []
        for name, manifests in self.evidence.manifests.items():
            seconds = sum(manifest.history[-1]["seconds"] for manifest in manifests) / len(manifests)
            seeds = ", ".join(str(manifest.seed) for manifest in manifests)
            runs.append((name, seeds, manifests[0].parameters, self.evidence.steps(name), round(seconds)))
        yield self.table("runs", Table(["run", "with seed", "parameters", "steps", "seconds"], runs))
        if missing := [name for name in papers.RUNS if name not in self.results]:
            yield f"Not run: {', '.join(missing)}."
        yield PROTOCOL
        if (claims := claims_table(self.evidence)).rows:
            yield "## The papers' claims"
            yield self.table("claims", claims)

    def models(self) -> Iterator[str]:
        shown = {name: self.results[name] for name in ("histogram", *self.main)}
        yield "## Top-k by model"
        yield self.table("models", self.accuracy({name: name for name in (*papers.BASELINES, *self.main)}))
        by_k = {name: list(result["top"].values()) for name, result in shown.items()}
        yield self.picture("top-k", charts.bars([f"top-{k}" for k in KEYS], by_k, "accuracy"))

        def by_piece(name: str, k: str) -> list[float]:
            return [piece["top"][k] for piece in shown[name]["by_piece"].values()]

        yield "## By piece"
        pieces, first = list(shown["histogram"]["by_piece"]), {name: by_piece(name, "1") for name in shown}
        rows: list[list[Cell]] = [[name, *map(Number, values)] for name, values in first.items()]
        yield self.table("by-piece", Table(["top-1", *pieces], rows))
        yield self.picture("by-piece", charts.bars(pieces, first, "top-1"))
        if "elp-net" in shown:
            series = {f"top-{k}": by_piece("elp-net", k) for k in KEYS}
            yield self.picture("elp-net-by-piece", charts.bars(pieces, series, "accuracy of elp-net"))

        def by_stage(name: str, k: str) -> tuple[list[int], list[float]]:
            stages = shown[name]["by_stage"]
            return list(map(int, stages)), [stage["top"][k] for stage in stages.values()]

        yield "## By stage"
        panels = {f"top-{k}": {name: by_stage(name, k) for name in shown} for k in ("1", "10")}
        yield self.picture("by-stage", charts.lines(panels, "stage"))

    def training(self) -> Iterator[str]:
        evidence = self.evidence
        yield "## Training curves"
        yield "Of each run's first seed. Steps differ in size between models, and `belief`'s loss is per move."
        yield self.picture("training", training_curves(evidence, self.main))
        yield "## Training games against test games"
        yield f"Each run's first seed, on the first {papers.TRAIN_SAMPLE} training games or all there are."
        ks, tops = ("1", "10", "50"), {}
        for name, on_train in evidence.on_train.items():
            train = figures(on_train, self.scenario, resamples(papers.TRAIN_SAMPLE))
            test = figures(evidence.on_test[name][0], self.scenario, resamples(evidence.games))
            if train and test:
                tops[name] = [split["top"][k] for k in ks for split in (train, test)]
        columns = [f"top-{k}, {split}" for k in ks for split in ("train", "test")]
        rows: list[list[Cell]] = [[name, *map(Number, values)] for name, values in tops.items()]
        theirs = Number(papers.PUBLISHED_TRAIN_TOP10), Number(papers.PUBLISHED["cnn-gru"]["10"])
        rows.append(["cnn-gru, as published", None, None, *theirs, None, None])
        yield self.table("train-against-test", Table(["model", *columns], rows))
        if tops:
            yield self.picture("train-against-test", charts.bars(columns, tops, "accuracy"))

    def study(self, name: str, title: str, labels: Mapping[str, str], theirs: Mapping[str, float]) -> Iterator[str]:
        """Variants of one of the main networks, by run; `theirs` is the published top-1."""
        labels = {run: label for run, label in labels.items() if run in self.results}
        if labels.keys() - set(self.main):
            yield f"## {title}"
            yield self.table(name, self.accuracy(labels))
            ours = {
                label: (self.results[run]["top"]["1"], *self.results[run]["intervals"]["top"]["1"])
                for run, label in labels.items()
            }
            published = {label: theirs[run] for run, label in labels.items() if run in theirs}
            model = papers.RUNS[next(iter(labels))].model
            yield self.picture(name, charts.variants(model, ours, published, "top-1"))

    def studies(self) -> Iterator[str]:
        first = {run: top["1"] for run, top in papers.PUBLISHED.items()}
        yield from self.study("ablation", "ELP-Net's ablation", papers.ABLATION, first)
        depths = {run: "{} conv, {} GRU".format(*depth) for depth, run in papers.CNN_DEPTH_RUNS.items()}
        theirs = {run: papers.CNN_DEPTHS[depth] for depth, run in papers.CNN_DEPTH_RUNS.items()}
        yield from self.study("cnn-gru-depth", "CNN-GRU's depth", depths, theirs)
        for module, runs in papers.ELP_DEPTH_RUNS.items():
            layers = {run: f"{count} {module}" for count, run in enumerate(runs, 1)}
            yield from self.study(f"elp-net-{module}-depth", f"ELP-Net's depth: {module} layers", layers, {})

    def one_game(self) -> Iterator[str]:
        evidence = self.evidence
        for name in filter(evidence.runs.__contains__, ("cnn-gru", "elp-net", "belief")):
            heat_maps(evidence.dataset, evidence.runs[name][0], self.out / f"{name}-over-time.png")
            yield f"## Heat maps over time: {name}\n\n![{name}]({name}-over-time.png)"
        if "elp-net" in evidence.runs and evidence.manifests["elp-net"][0].settings["gnn_layers"]:
            yield "## ELP-Net's learnt graph, half-way through that game"
            yield self.picture("elp-net-graph", learnt_graph(evidence.dataset, evidence.runs["elp-net"][0]))


def write_report(evidence: Evidence, out: Path, preset: str, settings: Mapping[str, Any], vector_format: str) -> Path:
    report = Report(evidence, out, vector_format)
    paragraphs = ["# The two papers, reproduced", *report.about(preset, settings), *report.models()]
    if report.main:
        paragraphs += report.training()
    paragraphs += [*report.studies(), *report.one_game()]
    write_text(out / "report.md", "\n\n".join(paragraphs) + "\n")
    return out / "report.md"
