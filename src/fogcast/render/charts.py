"""Charts of results. A model has the same colour in all of them."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

# From Okabe and Ito's colours and Tol's, which colour-blind readers can tell apart.
MODEL_COLOURS = {
    "belief": "#000000",
    "general": "#0072b2",
    "histogram": "#8c8c8c",
    "res-tensor": "#ddcc77",
    "res-tensor-map": "#e69f00",
    "res-tensor-vector": "#cc79a7",
    "cnn-gru": "#d55e00",
    "cnn-msa-gru": "#56b4e9",
    "elp-net": "#009e73",
}
OTHER_COLOURS = ("#aa4499", "#6699cc", "#999933", "#44aa99", "#882255", "#332288", "#661100")
GUIDE = "#999999"
Series = Mapping[str, tuple[Sequence, Sequence[float]]]  # name -> x, y
Scores = Mapping[str, float]  # by key of REPLAY_PANELS
REPLAY_PANELS = {
    "top1": "The likeliest hex is right",
    "top10": "One of the ten likeliest is right",
    "nll": "Log loss (lower is better)",
}
RELIABILITY_AXES = {
    "location": ("probability given to the likeliest hex", "how often it was the true hex"),
    "exposure": ("chance given that the step is seen", "how often it was"),
    "win": ("chance given that the side wins", "how often it did"),
}


def colours(names: Iterable[str]) -> dict[str, str]:
    """A name may have a remark in brackets after the model's."""
    spare = itertools.cycle(OTHER_COLOURS)
    return {name: MODEL_COLOURS.get(name.partition(" (")[0]) or next(spare) for name in dict.fromkeys(names)}


def _literal(text: str) -> str:
    """Matplotlib would read what lies between dollar signs as mathematics."""
    return text.replace("$", r"\$")


def _panels(count: int, width: float | None = None, height: float = 3.9) -> tuple[Figure, list[Axes]]:
    figure = Figure((width or 5.2 * count + 2, height), layout="constrained")
    panels = figure.subplots(1, count, squeeze=False).ravel().tolist()
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        axes.set_axisbelow(True)
    return figure, panels


def _legend(figure: Figure, drawn: Mapping[str, Any]) -> None:
    figure.legend(drawn.values(), map(_literal, drawn), loc="outside right upper", frameon=False)


def lines(panels: Mapping[str, Series], x_label: str) -> Figure:
    """One panel for each key, which labels its y axis."""
    figure, all_axes = _panels(len(panels))
    colour, drawn = colours(name for series in panels.values() for name in series), {}
    for axes, (label, series) in zip(all_axes, panels.items()):
        for name, (x, y) in series.items():
            (drawn[name],) = axes.plot(x, y, marker="o" if len(x) < 25 else "", markersize=3.5, color=colour[name])
        axes.set(xlabel=x_label, ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=4, steps=[1, 2, 10]))  # stages are whole
    _legend(figure, drawn)
    return figure


def bars(groups: Sequence[str], series: Mapping[str, Sequence[float]], y_label: str) -> Figure:
    figure, (axes,) = _panels(1, width=10)
    width, drawn = 0.84 / len(series), {}
    for place, (name, colour) in enumerate(colours(series).items()):
        drawn[name] = axes.bar(np.arange(len(groups)) + (place + 0.5) * width - 0.42, series[name], width, color=colour)
    axes.set_xticks(range(len(groups)), list(map(_literal, groups)))
    axes.set_ylabel(y_label)
    _legend(figure, drawn)
    return figure


def variants(
    model: str, ours: Mapping[str, tuple[float, float, float]], published: Mapping[str, float], y_label: str
) -> Figure:
    """Variants of one model. `ours` has each one's figure, and the ends of its interval."""
    figure, (axes,) = _panels(1, width=3.5 + 1.2 * len(ours))
    labels, colour, (values, low, high) = list(ours), colours([model])[model], np.transpose(list(ours.values()))
    places = np.arange(len(labels))
    axes.vlines(places, low, high, color=colour)
    drawn = {model: axes.scatter(places, values, color=colour)}
    if published:
        at = [labels.index(label) for label in published]
        drawn["as published"] = axes.scatter(at, list(published.values()), facecolors="none", edgecolors=colour)
    axes.set(xticks=places, xticklabels=labels, xlim=(-0.5, len(labels) - 0.5), ylabel=y_label)
    _legend(figure, drawn)
    return figure


def reliability_plot(results: Sequence[Mapping]) -> Figure:
    """From `evaluate`'s results. On the diagonal, a probability means what it says."""
    x_label, y_label = RELIABILITY_AXES[results[0].get("task", "location")]
    series = {}
    for result in results:
        bins = result["reliability"]
        series[result["model"]] = [row["confidence"] for row in bins], [row["hit_rate"] for row in bins]
    figure = lines({y_label: series}, x_label)
    figure.axes[0].plot([0, 1], [0, 1], "--", color=GUIDE, linewidth=1, zorder=0)
    return figure


def _replay_panel(
    axes: Axes, key: str, curves: Mapping[str, Mapping[int, Scores]], levels: Mapping[str, Scores]
) -> dict:
    colour, drawn = colours([*curves, *levels]), {}
    for number, (name, points) in enumerate(curves.items()):
        counts = sorted(points)
        values = [points[count][key] for count in counts]
        width, size, layer = (2.8, 6.5, 4) if number == 0 else (1.6, 4, 3)
        (drawn[name],) = axes.plot(counts, values, "o-", color=colour[name], lw=width, markersize=size, zorder=layer)
        for count, value in zip(counts, values) if number == 0 else ():
            label = f"{value:.2f}" if key == "nll" else f"{value:.0%}"
            style: dict[str, Any] = {"color": colour[name], "ha": "center", "weight": "bold", "fontsize": 9}
            axes.annotate(label, (count, value), (-7, 8), textcoords="offset points", **style)
    for name, scores in levels.items():
        drawn[name] = axes.axhline(scores[key], color=colour[name], linewidth=1.3, linestyle=(0, (4, 2)))
    ticks = sorted({count for points in curves.values() for count in points})
    axes.set_xscale("function", functions=(np.arcsinh, np.sinh))  # logarithmic, but with a place for 0
    axes.set_xticks(ticks, map(str, ticks))
    axes.margins(x=0.07, y=0.12)
    axes.set_xlabel("replays of this map")
    axes.set_title(REPLAY_PANELS[key], loc="left", fontsize=11)
    if key != "nll":
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return drawn


def by_replays(
    curves: Mapping[str, Mapping[int, Scores]], levels: Mapping[str, Scores], title: str = "", note: str = ""
) -> Figure:
    """Accuracy against the number of replays, with the first of `curves` in bold, and a dashed line for each level."""
    first_point = next(iter(next(iter(curves.values())).values()))
    keys = [key for key in REPLAY_PANELS if key in first_point]
    figure, panels = _panels(len(keys), width=max(4.8 * len(keys), 7), height=4.4)
    figure.set_layout_engine("constrained", h_pad=0.09, w_pad=0.1)
    for axes, key in zip(panels, keys):
        drawn = _replay_panel(axes, key, curves, levels)
    figure.legend(
        drawn.values(), map(_literal, drawn), loc="outside lower center", frameon=False, fontsize=9.5,
        ncols=min(len(drawn), 2 * len(keys)), title=_literal(note), title_fontsize=8.5,
    )  # fmt: skip
    figure.suptitle(_literal(title), x=0.012, ha="left", weight="bold", fontsize=13)
    return figure


def graph_plot(adjacency: np.ndarray) -> Figure:
    """ELP-Net's learnt graph [nodes, nodes]."""
    figure = Figure((5.4, 4.5), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(adjacency, cmap="Blues", vmin=0), label="edge weight")
    axes.set(xlabel="neighbour", ylabel="node", xticks=range(len(adjacency)), yticks=range(len(adjacency)))
    return figure
