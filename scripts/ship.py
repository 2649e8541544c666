"""Train a model that ships in the package: `python scripts/ship.py aagws DATASET`, or `... alder-ford`."""

import shutil
import sys
import tempfile
from pathlib import Path

import fogcast
from fogcast.dataset import write_dataset
from fogcast.registry.saved import GRAPH, PRIORS, WEIGHTS

SHIPPED = Path(__file__).parent.parent / "src" / "fogcast" / "registry" / "shipped"
SIMULATED_GAMES, SIMULATED_EPOCHS = 600, 1.5


def main(name: str, dataset: str | Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = {}
        if dataset is None:
            dataset, scenario, settings = Path(folder, "games"), fogcast.load_scenario(), {"epochs": SIMULATED_EPOCHS}
            write_dataset(dataset, scenario, fogcast.simulate(scenario, SIMULATED_GAMES), "simulator")
        print(fogcast.train(dataset, "belief", Path(folder, "run"), settings=settings).history)
        (SHIPPED / name).mkdir(parents=True, exist_ok=True)
        for file in (GRAPH, PRIORS, WEIGHTS, "manifest.json"):
            shutil.copyfile(Path(folder, "run", file), SHIPPED / name / file)


if __name__ == "__main__":
    main(*sys.argv[1:])
