"""The settings of training, and the widths, depths and presets of the papers' networks. Needs no PyTorch."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Training. The defaults are the papers'."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    epochs: float = Field(15, gt=0)
    steps: PositiveInt | None = None  # instead of epochs
    batch: PositiveInt = 32
    optimizer: Literal["adam", "adamw"] = "adam"
    learning_rate: float = Field(1e-3, gt=0)
    schedule: Literal["epoch-decay", "one-cycle"] = "epoch-decay"
    decay: Share = 0.7  # of the learning rate, after each epoch
    weight_decay: float = Field(1e-4, ge=0)
    clip: float | None = Field(None, gt=0)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"  # auto: bfloat16 where the hardware has it
    validations: PositiveInt = 15
    validation_games: PositiveInt = 50


class WindowSettings(Settings):
    window: PositiveInt = 10
    sight: str | None = None  # the scenario's benchmark sight when left out
    enemy_stages: bool = False  # whether a window holds observations from the enemy's stages too


class ResNetSettings(WindowSettings):
    window: PositiveInt = 1
    map: bool = True  # the sight and map planes
    vector_width: NonNegativeInt = 0
    channels: PositiveInt = 20
    blocks: NonNegativeInt = 8
    out_channels: PositiveInt = 6
    rank: NonNegativeInt = 0  # 0 for the paper's full matrices


class RecurrentSettings(WindowSettings):
    convolutions: PositiveInt = 3
    channels: PositiveInt = 20
    vector_width: PositiveInt = 100
    width: PositiveInt = 100  # of each piece's GRU
    attention_heads: NonNegativeInt = 0

    @model_validator(mode="after")
    def _heads_divide(self) -> Self:
        if self.attention_heads and self.vector_width % self.attention_heads:
            raise ValueError("attention_heads must divide vector_width")
        return self


class CnnGruSettings(RecurrentSettings):
    learning_rate: float = Field(5e-4, gt=0)
    out_channels: PositiveInt = 6
    gru_layers: PositiveInt = 1


class ElpNetSettings(RecurrentSettings):
    vector_width: PositiveInt = 128
    width: PositiveInt = 512
    attention_heads: PositiveInt = 8
    transformer_layers: NonNegativeInt = 1
    feed_forward: PositiveInt = 256
    dropout: Share = 0.1
    gnn_layers: NonNegativeInt = 1
    node_width: PositiveInt = 3366
    temporal_width: int = Field(1024, ge=5)
    graph_width: PositiveInt = 128
    neighbours: PositiveInt = 6
    hops: NonNegativeInt = 3
    retain: Share = 0.05


class PluginSettings(WindowSettings):
    """Keys that are not listed go to the network's constructor."""

    model_config = ConfigDict(extra="allow")

    # What the loss of each head counts for, against that of locations.
    action_weight: float = Field(1, ge=0)
    result_weight: float = Field(1, ge=0)


_QUICK = {"epochs": 0.25, "batch": 16, "optimizer": "adamw", "schedule": "one-cycle", "learning_rate": 6e-3, "clip": 1}
_QUICK |= {"weight_decay": 0.05, "validations": 3}
_QUICK_RESNET = _QUICK | {"epochs": 0.8, "batch": 32, "learning_rate": 4e-3}
_QUICK_RESNET |= {"channels": 8, "out_channels": 2, "rank": 64}
_QUICK_CNN = _QUICK | {"channels": 8, "out_channels": 2, "vector_width": 64, "width": 48}
_QUICK_ELP = _QUICK | {"channels": 8, "vector_width": 64, "feed_forward": 128, "width": 48}
_QUICK_ELP |= {"node_width": 16, "temporal_width": 10, "graph_width": 8}

Presets = tuple[type[Settings], dict[str, Any], dict[str, Any]]  # the settings, `paper`, and what `quick` changes
PAPERS: dict[str, Presets] = {
    "res-tensor": (ResNetSettings, {"map": False}, _QUICK_RESNET),
    "res-tensor-map": (ResNetSettings, {}, _QUICK_RESNET),
    "res-tensor-vector": (ResNetSettings, {"vector_width": 100}, _QUICK_RESNET),
    "cnn-gru": (CnnGruSettings, {}, _QUICK_CNN),
    "cnn-msa-gru": (CnnGruSettings, {"attention_heads": 4}, _QUICK_CNN),
    "elp-net": (ElpNetSettings, {}, _QUICK_ELP),
}
PLUGIN: Presets = (PluginSettings, {}, _QUICK)
