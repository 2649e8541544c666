"""The two papers' experiments, and the figures that they published."""

from typing import Any, NamedTuple


class Run(NamedTuple):
    model: str
    settings: dict[str, Any] = {}  # noqa: RUF012 (never changed)


BASELINES = ("uniform", "last-seen", "rules", "histogram-blind", "histogram")
RESNETS = ("res-tensor", "res-tensor-map", "res-tensor-vector")
CNN_DEPTHS = {
    (3, 1): 0.267,
    (5, 1): 0.265,
    (5, 2): 0.271,
    (7, 1): 0.264,
    (7, 2): 0.265,
    (9, 1): 0.270,
    (9, 2): 0.263,
}  # top-1
CNN_DEPTH_RUNS = {
    (convolutions, layers): "cnn-gru" if (convolutions, layers) == (3, 1) else f"cnn-gru-{convolutions}conv-{layers}gru"
    for convolutions, layers in CNN_DEPTHS
}
ELP_DEPTH_RUNS = {
    module: ["elp-net", *(f"elp-net-{layers}{module}" for layers in range(2, 6))] for module in ("gnn", "transformer")
}
ABLATION = {"elp-net-base": "base", "elp-net-transformer": "+ transformer", "elp-net-gnn": "+ GNN", "elp-net": "full"}

RUNS = {name: Run(name) for name in ("cnn-gru", "elp-net", "cnn-msa-gru", *RESNETS)}
RUNS |= {
    "elp-net-base": Run("elp-net", {"transformer_layers": 0, "gnn_layers": 0}),
    "elp-net-transformer": Run("elp-net", {"gnn_layers": 0}),
    "elp-net-gnn": Run("elp-net", {"transformer_layers": 0}),
}
RUNS |= {
    name: Run("cnn-gru", {"convolutions": depth[0], "gru_layers": depth[1]})
    for depth, name in CNN_DEPTH_RUNS.items()
    if name not in RUNS
}
RUNS |= {
    name: Run("elp-net", {f"{module}_layers": layers})
    for module, names in ELP_DEPTH_RUNS.items()
    for layers, name in enumerate(names[1:], 2)
}
RUNS["belief"] = Run("belief")

EXPERIMENTS = {
    "models": [*RESNETS, "cnn-gru", "cnn-msa-gru", "elp-net", "belief"],
    "ablation": list(ABLATION),
    "cnn-gru-depth": list(CNN_DEPTH_RUNS.values()),
    "elp-net-depth": [name for names in ELP_DEPTH_RUNS.values() for name in names],
}

_K = ("1", "3", "5", "10", "15", "50")
PUBLISHED: dict[str, dict[str, float]] = {  # top-k on the authors' test games
    "cnn-gru": {"1": 0.271, "10": 0.579, "50": 0.849},
    "elp-net": dict(zip(_K, (0.302, 0.421, 0.493, 0.613, 0.691, 0.876))),
    "elp-net-base": dict(zip(_K, (0.251, 0.365, 0.430, 0.539, 0.610, 0.817))),
    "elp-net-transformer": dict(zip(_K, (0.288, 0.399, 0.468, 0.588, 0.667, 0.872))),
    "elp-net-gnn": dict(zip(_K, (0.291, 0.394, 0.462, 0.579, 0.677, 0.867))),
}
PUBLISHED_TRAIN_TOP10 = 0.814  # CNN-GRU on training games
TRAIN_SAMPLE = 40  # training games that are scored for that comparison
