"""Printing `evaluate`'s results."""

from collections.abc import Mapping, Sequence

from fogcast.cli.printing import say, table
from fogcast.evaluation.intervals import Figures
from fogcast.evaluation.tables import Number, Table, figures_table, metric_paths, shown

PARTS = {
    "per_move": "Once a move",
    "contact": "Contact phase",
    "with_earlier_games": "Opponents with earlier games",
    "without_earlier_games": "Opponents with none",
}
MAIN_METRICS = {  # by task, the columns that get intervals
    "location": ("top-1", "top-10", "log loss"),
    "exposure": ("Brier", "AUC", "log loss"),
    "win": ("log loss", "accuracy"),
    "action": ("top-1", "top-3", "log loss"),
}


def _print(content: Table, title: str) -> None:
    table(content.header, ([shown(cell) for cell in row] for row in content.rows), title)


def print_figures(rows: Mapping[str, Figures], title: str) -> None:
    _print(figures_table(rows, intervals=False), title)


def _intervals(rows: Mapping[str, Figures], metrics: Sequence[str], style: str = ".3f") -> Table:
    first = next(iter(rows.values()))
    paths = {metric: metric_paths(first)[metric] for metric in metrics}
    parts = [part for part in ("per_move", "contact") if first.get(part)]
    lines = []
    for name, figures in rows.items():
        whole = [Number.of(figures, *path, style=style) for path in paths.values()]
        lines.append([name, *whole, *(Number.of(figures[part], "top", "1", style=style) for part in parts)])
    return Table(["model", *paths, *(f"{part} top-1" for part in parts)], lines)


def _print_groups(results: Sequence[Figures], key: str, metrics: Sequence[str]) -> None:
    paths = [metric_paths(results[0])[metric] for metric in metrics]
    lines = []
    for group, first in results[0][f"by_{key}"].items():
        its = [result[f"by_{key}"][group] for result in results]
        cells = [" / ".join(str(Number.of(each, *path, interval=False)) for path in paths) for each in its]
        lines.append([group, first["targets"], *cells])
    header = [key, "targets", *(result["model"] for result in results)]
    _print(Table(header, lines), f"{' / '.join(metrics).capitalize()} by {key}")


def print_results(results: Sequence[Figures], games: str) -> None:
    """`games` says which were scored, such as "test"."""
    first, rows = results[0], {result["model"]: result for result in results}
    metrics = MAIN_METRICS[first["task"]]
    say(f"{first['games']} {games} games under {first['sight']} sight")
    print_figures(rows, f"All stages ({first['targets']:,} targets)")
    if first["task"] == "location" and (opening := first["by_stage"].get("1")):
        say(f"{opening['targets'] / first['targets']:.0%} of these lie in stage 1, which `per_move` leaves out.")
    for part, title in PARTS.items():
        if first.get(part):
            its = {name: result[part] for name, result in rows.items()}
            print_figures(its, f"{title} ({first[part]['targets']:,} targets)")
    over = "games and seeds" if any(result.get("seeds", 1) > 1 for result in results) else "games"
    _print(_intervals(rows, metrics), f"95% intervals, over {over}")
    if differences := {result["model"]: result["difference"] for result in results[1:]}:
        _print(_intervals(differences, metrics, "+.3f"), f"Paired differences from {first['model']}")
    for key in ("piece", "stage"):
        if f"by_{key}" in first:
            _print_groups(results, key, metrics[:2])
