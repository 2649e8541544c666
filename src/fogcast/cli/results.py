"""Printing `evaluate`'s results."""

from typing import Any

from fogcast.cli.printing import say, table

Result = dict[str, Any]
SUBSETS = {
    "per_move": "Once a move",
    "contact": "Contact phase",
    "with_earlier_games": "Opponents with earlier games",
    "without_earlier_games": "Opponents with none",
}


def _with_interval(figures: Result, *path: str, sign: str = "") -> str:
    value, interval = figures, figures["intervals"]
    for key in path:
        value, interval = value[key], interval[key]
    return f"{value:{sign}.3f} [{interval[0]:{sign}.3f}, {interval[1]:{sign}.3f}]"


def print_figures(rows: dict[str, Result], title: str) -> None:
    header = ["model", *(f"top-{k}" for k in next(iter(rows.values()))["top"]), "log loss", "distance", "calibration"]
    lines = [
        [
            name,
            *(f"{value:.3f}" for value in each["top"].values()),
            f"{each['nll']:.3f}",
            f"{each['distance']:.2f}",
            f"{each['calibration_error']:.3f}",
        ]
        for name, each in rows.items()
    ]
    table(header, lines, title)


def _print_intervals(rows: dict[str, Result], title: str, sign: str = "") -> None:
    paths = (("top", "1"), ("top", "10"), ("nll",))
    lines = [
        [
            name,
            *(_with_interval(each, *path, sign=sign) for path in paths),
            each["contact"] and _with_interval(each["contact"], "top", "1", sign=sign),
        ]
        for name, each in rows.items()
    ]
    table(["model", "top-1", "top-10", "log loss", "contact top-1"], lines, title)


def print_results(results: list[Result], split: str) -> None:
    first, rows = results[0], {result["model"]: result for result in results}
    say(f"{first['games']} {split} games under {first['sight']} sight")
    print_figures(rows, f"All stages ({first['targets']:,} targets)")
    for key, title in SUBSETS.items():
        if first.get(key):
            print_figures(
                {name: each[key] for name, each in rows.items()}, f"{title} ({first[key]['targets']:,} targets)"
            )
    _print_intervals(rows, "95% intervals, by bootstrap over games")
    if len(results) > 1:
        _print_intervals(
            {each["model"]: each["difference"] for each in results[1:]},
            f"Paired differences from {first['model']}",
            "+",
        )
    for key in ("piece", "stage"):
        groups = {name: [each[f"by_{key}"][name] for each in results] for name in first[f"by_{key}"]}
        lines = [
            [name, its[0]["targets"], *(f"{each['top']['1']:.3f} / {each['top']['10']:.3f}" for each in its)]
            for name, its in groups.items()
        ]
        table([key, "targets", *rows], lines, f"Top-1 / top-10 by {key}")
