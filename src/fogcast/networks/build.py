"""From a model's name and settings to its network."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from fogcast.errors import FogcastError
from fogcast.features.papers import Layout
from fogcast.game import Scenario
from fogcast.networks.cnn_gru import CnnGru
from fogcast.networks.elp_net import ElpNet
from fogcast.networks.resnets import ResNet
from fogcast.networks.settings import WindowSettings
from fogcast.networks.window_predictor import WindowPredictor
from fogcast.plugins import import_plugin

CLASSES: dict[str, type[nn.Module]] = {
    "res-tensor": ResNet,
    "res-tensor-map": ResNet,
    "res-tensor-vector": ResNet,
    "cnn-gru": CnnGru,
    "cnn-msa-gru": CnnGru,
    "elp-net": ElpNet,
}


def window_network(model: str, settings: WindowSettings, scenario: Scenario) -> nn.Module:
    layout = Layout.of(scenario)
    if model in CLASSES:
        return CLASSES[model](layout, settings).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    found = import_plugin(model)
    # The name may come from a saved model's manifest, so nothing but a network's constructor is ever called.
    if not (isinstance(found, type) and issubclass(found, nn.Module)):
        raise FogcastError(f"{model} is not a subclass of torch.nn.Module")
    try:
        return found(layout, **(settings.model_extra or {}))
    except TypeError as error:
        raise FogcastError(f"{model} must take the layout, then the keys given with --set: {error}") from None


def load_weights(network: nn.Module, path: Path) -> None:
    try:
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise FogcastError(
            f"{path}: missing, damaged or for another network ({' '.join(str(error).split())[:200]})"
        ) from None


def open_window_model(model: str, settings: WindowSettings, scenario: Scenario, weights: Path) -> WindowPredictor:
    network = window_network(model, settings, scenario)
    load_weights(network, weights)
    network.to("cuda" if torch.cuda.is_available() else "cpu").eval()
    return WindowPredictor(scenario, network, settings.window, settings.enemy_stages)
