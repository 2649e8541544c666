"""Draw accuracy against the number of replays.

    python scripts/replay_curve.py FIGURES.json PICTURE

FIGURES.json has `curves`, by model and then by number of counted games, and `levels`, by label, for models that are
drawn as a line across. Each point or level has `top1` and, if they are to be drawn, `top10` and `nll`, as
`fogcast evaluate --counted N` gives them. `title` and `note` are optional.
"""

import argparse
from pathlib import Path

from fogcast.files import read_json
from fogcast.render.charts import by_replays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("figures", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    given = read_json(arguments.figures)
    curves = {}
    for model, points in given["curves"].items():
        curves[model] = {int(count): scores for count, scores in points.items()}
    figure = by_replays(curves, given.get("levels", {}), given.get("title", ""), given.get("note", ""))
    figure.savefig(arguments.picture, dpi=160)


if __name__ == "__main__":
    main()
