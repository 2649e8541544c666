"""The settings of every model that can be trained."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field, PositiveInt, ValidationError

from fogcast.errors import unknown
from fogcast.model.designs import GENERAL, SWITCHES
from fogcast.model.network import Design
from fogcast.networks.settings import PAPERS, PLUGIN, PluginSettings, Presets, Settings, Share
from fogcast.validation import invalid

SIZES = {"width": (1, 1024), "blocks": (1, 32), "candidates": (8, 4096)}  # the least and most, for a `belief` network


def _size(name: str) -> Any:
    least, most = SIZES[name]
    return Field(getattr(GENERAL, name), ge=least, le=most)


class BeliefSettings(Settings):
    epochs: float = Field(1.5, gt=0)
    batch: PositiveInt = 12  # enemy moves
    optimizer: Literal["adam", "adamw"] = "adamw"
    learning_rate: float = Field(4e-3, gt=0)
    schedule: Literal["epoch-decay", "one-cycle"] = "one-cycle"
    weight_decay: float = Field(0.05, ge=0)
    clip: float | None = Field(1, gt=0)
    precision: Literal["auto", "float32", "bfloat16"] = "float32"
    validations: PositiveInt = 1

    width: int = _size("width")
    blocks: int = _size("blocks")
    candidates: int = _size("candidates")  # hexes that the network scores for each piece
    dropout: float = Field(0.1, ge=0, lt=1)  # of the network's inputs, each for all of a piece's candidates
    passes: PositiveInt = 2  # over each round of moves, once they have been played
    folds: int = Field(10, ge=2, le=50)
    bare_share: Share = 0.2  # of views with no optional attribute or shot
    skip_share: Share = 0.05  # of views with no observation in the enemy's stage
    memory_share: Share = 0.5  # of views that are given the opponent's earlier games
    few_share: Share = 0.1  # of views for which few games are counted, or none
    # Each of these switches one source of evidence off, in training and in play.
    plans: bool = True
    habits: bool = True
    gaits: bool = True
    rethink: bool = True
    enemy_stage: bool = True
    shots: bool = True

    def design(self, inputs: Design) -> Design:
        """The inputs of another design, with these sizes and switches."""
        switched_off = tuple(name for name in SWITCHES if not getattr(self, name))
        sizes = {"width": self.width, "blocks": self.blocks, "candidates": self.candidates}
        return replace(inputs, **sizes, switched_off=switched_off)  # type: ignore[arg-type]


NETWORKS: dict[str, Presets] = {"belief": (BeliefSettings, {}, {}), **PAPERS}
PRESETS = ("quick", "paper")


def settings_for(model: str, preset: str = "quick", changes: Mapping[str, Any] | None = None) -> Settings:
    if model not in NETWORKS and ":" not in model:
        raise unknown("trainable model", model, NETWORKS)
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    kind, paper, quick = NETWORKS.get(model, PLUGIN)
    for key in changes or {}:
        if key not in kind.model_fields and kind is not PluginSettings:
            raise unknown(f"setting of {model}", key, kind.model_fields)
    try:
        return kind(**paper | (quick if preset == "quick" else {}) | dict(changes or {}))
    except ValidationError as error:
        raise invalid(error, "--set") from None
