"""The papers' features, and users' networks that read them."""

import math

import numpy as np
import pytest
import torch
from accelerate import Accelerator
from torch import nn

import fogcast
from fogcast import FogcastError, observe
from fogcast.dataset import write_dataset
from fogcast.features import papers
from fogcast.game import WAITING
from fogcast.networks.window_predictor import WindowPredictor, checked_heads
from fogcast.registry.settings import settings_for
from fogcast.training.loop import Trainer
from fogcast.training.windows import IGNORED, PaperDataset, WindowTask, head_loss
from support import corridor, final_state, game_of


def test_the_papers_examples(tmp_path):
    scenario = corridor()
    write_dataset(
        tmp_path / "d", scenario, [game_of(scenario, [(1, 1, 11), (2, 1, 4), (3, 2, 4)], winner="blue")], "test"
    )
    examples = PaperDataset(tmp_path / "d", window=5)
    assert len(examples) == 3
    item = examples[1]  # red's last frame; its window repeats the first of its four
    assert item["planes"][:, 1, 0].argmax(dim=1).tolist() == [0, 0, 1, 1, 2]
    assert item["vector"][:, :6].argmax(dim=1).tolist() == [0, 0, 0, 2, 2]
    assert item["location"][:, 0].tolist() == [11, 11, 11, 4, 4]
    assert item["target"][:, 0].tolist() == [11, 11, 11, 4, IGNORED]
    np.testing.assert_allclose(item["planes"][3:, 2, 0], [[1 / 12] * 12, np.eye(12)[4]], rtol=1e-6)
    assert item["planes"][-1, 3, 0].tolist() == [0] * 5 + [1] * 7
    east, nothing = papers.ACTIONS.index("move E"), len(papers.ACTIONS)
    assert item["action"].tolist() == [east, east, nothing, east, nothing] and item["result"][0] == -1


class Listener(nn.Module):
    """Keeps what it was given."""

    def forward(self, planes, vector):
        self.planes, self.vector = planes, vector
        return torch.zeros(*vector.shape[:2], 1, 12)


@pytest.mark.parametrize(("enemy_stages", "stages"), [(False, [1, 1, 1, 3, 3]), (True, [1, 2, 2, 3, 3])])
def test_a_network_reads_the_same_window_in_training_and_in_play(enemy_stages, stages, tmp_path):
    scenario = corridor()
    game = game_of(scenario, [(1, 1, 11), (2, 1, 3), (3, 0, 3)])  # blue comes into sight in its own stage
    write_dataset(tmp_path / "d", scenario, [game], "test")
    item = PaperDataset(tmp_path / "d", window=5, enemy_stages=enemy_stages)[1]
    assert (item["vector"][:, :6].argmax(dim=1) + 1).tolist() == stages
    predictor = WindowPredictor(scenario, Listener(), 5, enemy_stages)
    predictor.belief(final_state(predictor, "red", observe(scenario, game, "red").observations))
    assert torch.equal(predictor.network.planes[0], item["planes"])
    assert torch.equal(predictor.network.vector[0], item["vector"])


def test_a_piece_that_is_off_the_map_is_not_learnt(tmp_path):
    scenario = corridor()
    write_dataset(tmp_path / "d", scenario, [game_of(scenario, [(1, 1, WAITING), (2, 1, 9), (3, 2, 9)])], "test")
    item = PaperDataset(tmp_path / "d", window=3)[1]
    assert item["location"][:, 0].tolist() == [-1, 9, 9] and item["target"][:, 0].tolist() == [IGNORED, 9, 9]


def test_the_losses_of_action_and_result():
    batch = {"action": torch.tensor([[0, 1]]), "won": torch.tensor([[1, 1], [0, 0], [IGNORED, IGNORED]])}
    loss, accuracy = head_loss("action", torch.tensor([[[0.5, 0.5], [0.2, 0.8]]]).log(), batch)
    assert (loss.item(), accuracy.item()) == pytest.approx((-math.log(0.5 * 0.8) / 2, 1))
    loss, accuracy = head_loss("result", torch.full((3, 2), 0.75).logit(), batch)
    assert (loss.item(), accuracy.item()) == pytest.approx((-math.log(0.75 * 0.25) / 3, 0.5))


def test_a_network_is_trained_and_scored_on_each_of_its_heads(tmp_path):
    scenario = corridor()
    frames = [(1, 1, 11), (1, 2, 11), (2, 2, 10), (2, 2, 9), (3, 3, 9)]
    splits = ("train", "val", "test")
    games = [game_of(scenario, frames, id=split, winner="blue") for split in splits]
    write_dataset(tmp_path / "d", scenario, games, "test", dict(zip(splits, splits)))
    settings = {"steps": 60, "width": 16, "learning_rate": 0.03, "validations": 1, "enemy_stages": True}
    manifest = fogcast.train(tmp_path / "d", "own_models:ThreeHeads", tmp_path / "run", settings=settings)
    location, action, win = (
        fogcast.evaluate(tmp_path / "d", tmp_path / "run", task=task, trust_code=True)[0]
        for task in ("location", "action", "win")
    )
    # Knowing nothing would score 2.5, 2.7 and 0.69. The vector has no hexes, so some steps look alike to it.
    assert location["nll"] < 0.8 and action["nll"] < 1 and win["nll"] < 0.1
    validated = manifest.history[-1]
    assert (validated["val_action_nll"], validated["val_win_nll"]) == pytest.approx((action["nll"], win["nll"]))
    with pytest.raises(FogcastError, match="--trust-code"):
        fogcast.evaluate(tmp_path / "d", tmp_path / "run", task="win")


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (torch.zeros(2, 3, 12), r"location logits of shape \(2, 3, 12\).*\(2, 3, 1, 12\)"),
        ({"action": torch.zeros(2, 3, 85)}, r"\(2, 3, 15\)"),
        ({"actions": torch.zeros(2, 3, 15)}, "did you mean 'action'"),
        ((torch.zeros(2, 3),), "a dictionary of them"),
    ],
)
def test_heads_of_the_wrong_name_or_shape_are_named(returned, message):
    with pytest.raises(FogcastError, match=message):
        checked_heads(lambda *inputs: returned, papers.Layout.of(corridor()), None, torch.zeros(2, 3, 9))


def test_a_gru_stays_out_of_autocast(tmp_path):
    scenario = corridor()
    write_dataset(tmp_path / "d", scenario, [game_of(scenario, [(1, 1, 11), (2, 1, 9)])], "test")
    task = WindowTask(
        "cnn-gru", fogcast.Dataset(tmp_path / "d"), settings_for("cnn-gru", changes={"precision": "bfloat16"}), 0
    )
    heads, kinds = task.network.heads, []
    heads.grus[0].register_forward_hook(lambda module, inputs, outputs: kinds.append(outputs[0].dtype))
    heads.outputs[0].register_forward_hook(lambda module, inputs, output: kinds.append(output.dtype))
    Trainer(task, Accelerator(cpu=True)).step(0)
    assert kinds == [torch.float32, torch.bfloat16]
