"""Tables of results, as Markdown, CSV and LaTeX."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fogcast.errors import FogcastError
from fogcast.evaluation.intervals import Figures
from fogcast.files import write_text

FORMULA = r"^[=+\-@\t\r]"  # text that a spreadsheet would run; an apostrophe before it keeps it text
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": "", "\n": " "}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
LATEX |= {character: f"\\{character}" for character in "&%$#_{}"}
SUFFIXES = (".csv", ".tex", ".md")
METRICS = {"nll": "log loss", "brier": "Brier", "auc": "AUC", "accuracy": "accuracy", "distance": "distance"}
METRICS |= {"calibration_error": "calibration"}


class Number(NamedTuple):
    value: float
    interval: Sequence[float] | None = None
    style: str = ".3f"

    @classmethod
    def of(cls, figures: Figures, *path: str, interval: bool = True, style: str = ".3f") -> "Number | None":
        """The metric at `path`, such as "top", "1"."""
        value, bounds = figures, figures["intervals"]
        for key in path:
            value, bounds = value[key], bounds[key]
        return cls(value, list(bounds) if interval else None, style) if isinstance(value, float) else None

    def __str__(self) -> str:
        bounds = " [{1:{0}}, {2:{0}}]".format(self.style, *self.interval) if self.interval else ""
        return f"{self.value:{self.style}}{bounds}"


Cell = Number | str | int | None


def shown(cell: Cell) -> str:
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell)


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def markdown(self) -> str:
        lines = []
        for row in (self.header, ["---"] * len(self.header), *self.rows):
            cells = [re.sub(r"([|<\\]|\](?=\())", r"\\\1", shown(cell)).replace("\n", " ") for cell in row]
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)

    def csv(self) -> str:
        """Numbers are whole, and the ends of an interval have columns of their own."""
        columns = []
        for name, *cells in zip(self.header, *self.rows):
            columns.append([_csv_cell(cell) for cell in (name, *cells)])
            bounds = [cell.interval if isinstance(cell, Number) else None for cell in cells]
            for end, label in enumerate(("low", "high") if any(bounds) else ()):
                columns.append([_csv_cell(f"{name} {label}"), *(pair and pair[end] for pair in bounds)])
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(zip(*columns))
        return text.getvalue()

    def latex(self) -> str:
        """A `tabular`, which needs no package."""
        header, *rows = (" & ".join(map(_latex_cell, row)) + r" \\" for row in (self.header, *self.rows))
        begin = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        return "\n".join([begin, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])

    def write(self, path: Path) -> None:
        """In the format that the name's ending says."""
        check_table(path)
        formats = {".csv": self.csv, ".tex": self.latex, ".md": lambda: self.markdown() + "\n"}
        write_text(path, formats[path.suffix.lower()]())


def check_table(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise FogcastError(f"{path}: a table is written as {', '.join(SUFFIXES)}; end the name in one", "table")


def _csv_cell(cell: Cell) -> object:
    if isinstance(cell, str):
        return f"'{cell}" if re.match(FORMULA, cell) else cell
    return cell.value if isinstance(cell, Number) else cell


def _latex_cell(cell: Cell) -> str:
    if isinstance(cell, Number):
        return "$" + str(cell).replace(" [", r"\ [") + "$"
    return "".join(LATEX.get(character, character) for character in shown(cell))


def metric_paths(result: Figures) -> dict[str, tuple[str, ...]]:
    """By the heading of its column, where each metric lies in the result of any task."""
    paths: dict[str, tuple[str, ...]] = {f"top-{k}": ("top", k) for k in result.get("top", ())}
    return paths | {heading: (key,) for key, heading in METRICS.items() if key in result}


def figures_table(rows: Mapping[str, Figures], intervals: bool = True) -> Table:
    """A row for each model, and a column for each metric."""
    paths = metric_paths(next(iter(rows.values())))
    lines = [
        [name, *(Number.of(figures, *path, interval=intervals) for path in paths.values())]
        for name, figures in rows.items()
    ]
    return Table(["model", *paths], lines)


def results_table(results: Sequence[Figures]) -> Table:
    """All of `evaluate`'s main figures: a row for each model and each kind of target that it was scored on."""
    paths, lines = metric_paths(results[0]), []
    for part in ("all", "per_move", "contact"):
        for result in results:
            if figures := result if part == "all" else result.get(part):
                numbers = [Number.of(figures, *path) for path in paths.values()]
                lines.append([result["model"], result["sight"], part, figures["targets"], *numbers])
    return Table(["model", "sight", "scored", "targets", *paths], lines)
