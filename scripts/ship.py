"""Train a shipped model, and copy it into the package. Run the same command again to go on after an interruption.

python scripts/ship.py general RUN
python scripts/ship.py aagws RUN DATASET
"""

import shutil
import sys
from pathlib import Path

from fogcast import train
from fogcast.registry.choice import SHIPPED
from fogcast.registry.saved import MANIFEST, WEIGHTS, ModelManifest
from fogcast.registry.settings import BeliefSettings
from fogcast.training.general import train_general

GENERAL_SETTINGS = BeliefSettings(
    epochs=24, passes=4, batch=24, learning_rate=6e-3, weight_decay=0.1, dropout=0.15, memory_share=0.3
)
SCENARIOS_A_ROUND = 12
AAGWS_SETTINGS = {"epochs": 4}


def ship(folder: Path, name: str) -> None:
    """The weights alone: counts are as private as the games that they come from."""
    manifest = ModelManifest.read(folder)
    manifest = manifest.model_copy(update={"counted": [], "digests": {WEIGHTS: manifest.digests[WEIGHTS]}})
    (SHIPPED / name).mkdir(exist_ok=True)
    shutil.copy(folder / WEIGHTS, SHIPPED / name)
    (SHIPPED / name / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")


def main(name: str, folder: str, dataset: str = "aagws") -> None:
    if name == "general":
        train_general(Path(folder), GENERAL_SETTINGS, SCENARIOS_A_ROUND)
    else:
        train(dataset, "belief", folder, settings=AAGWS_SETTINGS, resume=True)
    ship(Path(folder), name)


if __name__ == "__main__":
    main(*sys.argv[1:])
