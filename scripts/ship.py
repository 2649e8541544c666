"""Train a shipped model, and copy it into the package. Run the same command again to go on after an interruption.

python scripts/ship.py general RUN
python scripts/ship.py aagws RUN DATASET
"""

import sys
from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load_file, save

from fogcast import train
from fogcast.model.network import Network
from fogcast.registry.choice import SHIPPED
from fogcast.registry.saved import MANIFEST, WEIGHTS, ModelManifest, digest
from fogcast.registry.settings import BeliefSettings
from fogcast.training.general import train_general
from fogcast.training.trimming import tempered, without

GENERAL_SETTINGS = BeliefSettings(
    epochs=24, passes=4, batch=24, learning_rate=6e-3, weight_decay=0.1, dropout=0.15, memory_share=0.3
)
SCENARIOS_A_ROUND = 12
TRUST_IN_SIMULATION = 0.7  # people are not the simulated players
# The network trains with all its inputs, so that the ablation can be done again. In it, reading shots did not pay, and
# nor did counted steps, which are kept for real time alone.
DID_NOT_PAY = ("fired_from_during", "fired_during", "fired_before")
REAL_TIME_ONLY = ("gaits",)
TUNED_HEDGE = (0.1, 0.005)  # a network that has learnt from people needs the rules less
AAGWS_SETTINGS = {"epochs": 5, "dropout": 0.15, "weight_decay": 0.1, "memory_share": 0.6, "few_share": 0.06}


def ship(folder: Path, name: str) -> None:
    """The weights alone: counts are as private as the games that they come from."""
    manifest, target = ModelManifest.read(folder), SHIPPED / name
    network = Network(manifest.design, load_file(folder / WEIGHTS))
    if name == "general":
        network = without(tempered(network, TRUST_IN_SIMULATION), DID_NOT_PAY)
    in_play = {"real_time_only": REAL_TIME_ONLY} if name == "general" else {"hedge": TUNED_HEDGE}
    target.mkdir(exist_ok=True)
    (target / WEIGHTS).write_bytes(save(dict(network.weights)))
    changes = {
        "design": replace(network.design, **in_play),
        "parameters": sum(array.size for array in network.weights.values()),
        "counted": [],
        "digests": {WEIGHTS: digest(target / WEIGHTS)},
    }
    (target / MANIFEST).write_text(manifest.model_copy(update=changes).model_dump_json(indent=1) + "\n", "utf-8")


def main(name: str, folder: str, dataset: str = "aagws") -> None:
    if name == "general":
        train_general(Path(folder), GENERAL_SETTINGS, SCENARIOS_A_ROUND)
    else:
        train(dataset, "belief", folder, settings=AAGWS_SETTINGS, resume=True)
    ship(Path(folder), name)


if __name__ == "__main__":
    main(*sys.argv[1:])
