"""Charts of results."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#999999", "#f0e442")
Series = Mapping[str, tuple[Sequence, Sequence[float]]]  # name -> x, y


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((5.2 * count + 2, 3.9), layout="constrained")
    panels = figure.subplots(1, count, squeeze=False).ravel().tolist()
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        axes.set_axisbelow(True)
    return figure, panels


def lines(panels: Mapping[str, Series], x_label: str) -> Figure:
    """One panel for each key, which labels its y axis. A name has one colour in all of them."""
    figure, all_axes = _panels(len(panels))
    names, drawn = list(dict.fromkeys(name for series in panels.values() for name in series)), {}
    for axes, (label, series) in zip(all_axes, panels.items()):
        for name, (x, y) in series.items():
            marker = "o" if len(x) < 25 else ""
            (drawn[name],) = axes.plot(
                x, y, marker=marker, markersize=3.5, color=COLOURS[names.index(name) % len(COLOURS)]
            )
        axes.set(xlabel=x_label, ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=4, steps=[1, 2, 10]))  # stages are whole
    figure.legend(drawn.values(), drawn.keys(), loc="outside right upper", frameon=False)
    return figure


def bars(groups: Sequence[str], series: Mapping[str, Sequence[float]], y_label: str) -> Figure:
    figure, (axes,) = _panels(1)
    figure.set_figwidth(10)
    width = 0.84 / len(series)
    for index, (name, values) in enumerate(series.items()):
        axes.bar(
            np.arange(len(groups)) + (index + 0.5) * width - 0.42,
            values,
            width,
            label=name,
            color=COLOURS[index % len(COLOURS)],
        )
    axes.set_xticks(range(len(groups)), groups)
    axes.set_ylabel(y_label)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def reliability_plot(results: Sequence[Mapping]) -> Figure:
    """From `evaluate`'s results. On the diagonal, a probability means what it says."""
    series = {
        result["model"]: (
            [row["confidence"] for row in result["reliability"]],
            [row["hit_rate"] for row in result["reliability"]],
        )
        for result in results
    }
    figure = lines({"how often it was the true hex": series}, "probability given to the likeliest hex")
    figure.axes[0].plot([0, 1], [0, 1], "--", color="#999999", linewidth=1, zorder=0)
    return figure


def graph_plot(adjacency: np.ndarray) -> Figure:
    """ELP-Net's learnt graph [nodes, nodes]."""
    figure = Figure((5.4, 4.5), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(adjacency, cmap="Blues", vmin=0), label="edge weight")
    axes.set(xlabel="neighbour", ylabel="node", xticks=range(len(adjacency)), yticks=range(len(adjacency)))
    return figure
