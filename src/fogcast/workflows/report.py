"""A reproduction's report: the papers' tables and figures, from whichever runs have finished."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fogcast.dataset import Dataset
from fogcast.evaluation.benchmark import summarise
from fogcast.evaluation.intervals import Figures, resamples
from fogcast.evaluation.metrics import TOP_K, figures
from fogcast.files import write_text
from fogcast.game import observe
from fogcast.registry.saved import ModelManifest
from fogcast.render import charts
from fogcast.render.pictures import save
from fogcast.workflows import experiments as papers
from fogcast.workflows.claims import claims
from fogcast.workflows.predicting import Predicting, open_game

PROTOCOL = """\
Our figures and the published ones are not from one protocol:

- The authors scored their own test games. We score this dataset's.
- They kept a frame for every action. The published feature files keep only moves, about a fifth fewer.
- They chose checkpoints on the test games. We choose on validation games.
- Their labels and sightings have faults that the importer mends.
- `quick` networks are narrower and train for part of one epoch. `paper` has the published sizes and settings.
- Each run has one seed. The intervals are 95%, over games, and leave out the variation between seeds."""
KEYS = [str(k) for k in TOP_K]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))


def _top(result: Figures, k: str) -> str:
    return "{:.3f} [{:.3f}, {:.3f}]".format(result["top"][k], *result["intervals"]["top"][k])


class Report:
    def __init__(self, dataset: Dataset, out: Path) -> None:
        self.dataset, self.scenario, self.out, self.games = dataset, dataset.scenario, out, len(dataset.ids("test"))
        paths = {name: out / "scores" / f"{name}.npy" for name in (*papers.BASELINES, *papers.RUNS)}
        self.scores = {name: np.load(path, allow_pickle=False) for name, path in paths.items() if path.exists()}
        self.results = {
            each["model"]: each
            for each in summarise(self.scores, self.scenario, self.games, self.scenario.benchmark_sight)
        }
        self.runs = {name: ModelManifest.read(out / "runs" / name) for name in self.scores if name in papers.RUNS}
        self.main = [name for name in papers.EXPERIMENTS["models"] if name in self.results]

    def picture(self, name: str, figure: Figure) -> str:
        save(figure, self.out / f"{name}.png")
        return f"![{name}]({name}.png)"

    def top_k(self, labels: dict[str, str]) -> str:
        rows = []
        for name, label in labels.items():
            if result := self.results.get(name):
                tops = [_top(result, k) if k in ("1", "10") else f"{result['top'][k]:.3f}" for k in KEYS]
                cost = (
                    [f"{self.runs[name].parameters:,}", f"{self.runs[name].history[-1]['seconds']:.0f}"]
                    if name in self.runs
                    else ["", ""]
                )
                rows.append([label, *tops, f"{result['nll']:.2f}", *cost])
            if result and (published := papers.PUBLISHED.get(name)):
                rows.append(
                    [
                        f"*{label}, as published*",
                        *(f"*{published[k]:.3f}*" if k in published else "" for k in KEYS),
                        "",
                        "",
                        "",
                    ]
                )
        return _table(["model", *(f"top-{k}" for k in KEYS), "log loss", "parameters", "seconds"], rows)

    def models(self) -> Iterable[str]:
        shown = ["histogram", *self.main]
        yield "## Top-k by model"
        yield self.top_k({name: name for name in (*papers.BASELINES, *self.main)})
        yield self.picture(
            "top-k",
            charts.bars(
                [f"top-{k}" for k in KEYS],
                {name: list(self.results[name]["top"].values()) for name in shown},
                "accuracy",
            ),
        )
        yield "## By piece"
        pieces = list(self.results["histogram"]["by_piece"])
        by_piece = {name: [self.results[name]["by_piece"][piece]["top"]["1"] for piece in pieces] for name in shown}
        yield _table(
            ["top-1", *pieces], ([name, *(f"{value:.3f}" for value in values)] for name, values in by_piece.items())
        )
        yield self.picture("by-piece", charts.bars(pieces, by_piece, "top-1"))
        if elp := self.results.get("elp-net"):
            series = {f"top-{k}": [elp["by_piece"][piece]["top"][k] for piece in pieces] for k in KEYS}
            yield self.picture("elp-net-by-piece", charts.bars(pieces, series, "accuracy of elp-net"))
        yield "## By stage"
        stages = {name: self.results[name]["by_stage"] for name in shown}
        panels = {
            f"top-{k}": {
                name: (list(map(int, its)), [each["top"][k] for each in its.values()]) for name, its in stages.items()
            }
            for k in ("1", "10")
        }
        yield self.picture("by-stage", charts.lines(panels, "stage"))

    def training(self) -> Iterable[str]:
        if not self.main:
            return
        yield "## Training curves"
        yield "Means between validations; `belief`'s loss is per move. Each run's `curves` folder has every step."
        panels = {
            key.replace("_", " "): {
                name: (
                    [entry["step"] / history[-1]["step"] for entry in history],
                    [entry.get(key, np.nan) for entry in history],
                )
                for name in self.main
                if (history := self.runs[name].history)
            }
            for key in ("train_loss", "train_top1", "val_top1")
        }
        yield self.picture("training", charts.lines(panels, "share of the run"))
        yield "## Training games against test games"
        rows = []
        for name in self.main:
            if (path := self.out / "scores" / f"{name}.train.npy").exists() and len(
                outcomes := np.load(path, allow_pickle=False)
            ):
                seen = figures(outcomes, self.scenario, resamples(int(outcomes["game"].max()) + 1)) or {}
                rows.append(
                    [name, *(f"{each['top'][k]:.3f}" for k in ("1", "10", "50") for each in (seen, self.results[name]))]
                )
        rows.append(
            [
                "*cnn-gru, as published*",
                "",
                "",
                f"*{papers.PUBLISHED_TRAIN_TOP10}*",
                f"*{papers.PUBLISHED['cnn-gru']['10']}*",
                "",
                "",
            ]
        )
        yield _table(["model", *(f"top-{k}, {split}" for k in (1, 10, 50) for split in ("train", "test"))], rows)

    def studies(self) -> Iterable[str]:
        if any(name in self.results for name in list(papers.CNN_DEPTH_RUNS.values())[1:]):
            yield "## CNN-GRU's depth"
            rows = (
                [
                    *depth,
                    _top(self.results[name], "1"),
                    _top(self.results[name], "10"),
                    f"*{papers.CNN_DEPTHS[depth]:.3f}*",
                ]
                for depth, name in papers.CNN_DEPTH_RUNS.items()
                if name in self.results
            )
            yield _table(["convolutions", "GRU layers", "top-1", "top-10", "*published top-1*"], rows)
        for module, names in papers.ELP_DEPTH_RUNS.items():
            if any(name in self.results for name in names[1:]):
                yield f"## ELP-Net's depth: {module} layers"
                yield self.top_k({name: str(layers) for layers, name in enumerate(names, 1)})
        if any(name in self.results for name in list(papers.ABLATION)[:-1]):
            yield "## ELP-Net's ablation"
            yield self.top_k(papers.ABLATION)
        if rows_of_claims := list(claims(self.scores, self.scenario, resamples(self.games))):
            yield "## The papers' claims"
            yield _table(["claim", "compared", "difference", "verdict"], rows_of_claims)

    def heat_maps(self) -> Iterable[str]:
        game, sight = self.dataset.ids("test")[0], self.scenario.benchmark_sight
        for name in (name for name in ("cnn-gru", "elp-net", "belief") if name in self.runs):
            opened = open_game(self.dataset, game, str(self.out / "runs" / name))
            seen_from = Predicting(opened, "red", sight, self.scenario.rosters["blue"].names[:2][-1])
            seen_from.draw_strip(len(opened.game), self.out / f"{name}-over-time.png")
            yield f"## Heat maps over time: {name}\n\n![{name}]({name}-over-time.png)"
            if name == "elp-net" and self.runs[name].settings["gnn_layers"]:
                predictor = opened.model.predictor
                observations, state = (
                    observe(self.scenario, opened.game, "red", sight).observations,
                    predictor.start("red", sight),
                )
                for observation in observations[: len(observations) // 2 + 1]:
                    state = predictor.update(state, observation)
                yield "## ELP-Net's learnt graph, half-way through that game"
                yield self.picture("elp-net-graph", charts.graph_plot(predictor.graph(state)))  # type: ignore[attr-defined]


def write_report(dataset: Dataset, out: Path, preset: str) -> Path:
    report = Report(dataset, out)
    targets, sight = len(report.scores["histogram"]), report.scenario.benchmark_sight
    about = f"Preset `{preset}`; {report.games} test games, {targets:,} targets, `{sight}` sight."
    missing = [name for name in papers.RUNS if name not in report.runs]
    head = ["# The two papers, reproduced", about + (f" Not run: {', '.join(missing)}." if missing else ""), PROTOCOL]
    write_text(
        out / "report.md",
        "\n\n".join([*head, *report.models(), *report.training(), *report.studies(), *report.heat_maps()]) + "\n",
    )
    return out / "report.md"
