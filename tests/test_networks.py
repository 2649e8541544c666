"""Each of ELP-Net's layers against its equation, written out in NumPy; and the papers' sizes."""

import numpy as np
import pytest
import torch
from scipy.special import erf, softmax

from fogcast.features.papers import Layout
from fogcast.networks import elp_net
from fogcast.networks.build import window_network
from fogcast.networks.cnn_gru import CnnGru
from fogcast.networks.layers import GruHeads, SelfAttention
from fogcast.networks.resnets import ResNet
from fogcast.networks.settings import PAPERS
from fogcast.registry.settings import settings_for
from fogcast.training.windows import IGNORED, location_loss

AAGWS = Layout(pieces=6, rows=66, cols=51, classes=2, bits=300)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def array(tensor):
    return tensor.detach().double().numpy()


def close(tensor, expected):
    np.testing.assert_allclose(array(tensor), expected, atol=1e-5)


def linear(layer, x):
    return x @ array(layer.weight).T + (0 if layer.bias is None else array(layer.bias))


def attention(layer, x):
    parts = (np.split(linear(each, x), layer.heads, axis=1) for each in (layer.query, layer.key, layer.value))
    return np.hstack([softmax(q @ k.T / np.sqrt(q.shape[1]), axis=1) @ v for q, k, v in zip(*parts)])


def test_attention_equations_1_to_4():
    layer = SelfAttention(2)
    for projection in (layer.query, layer.key, layer.value):
        torch.nn.init.eye_(projection.weight)
    own = np.exp(2**-0.5) / (np.exp(2**-0.5) + 1)
    close(layer(torch.eye(2)), [[own, 1 - own], [1 - own, own]])
    layer, x = SelfAttention(6, heads=3), torch.randn(4, 6)
    close(layer(x), attention(layer, array(x)))


def test_transformer_equations_5_and_6():
    layer, x = elp_net.TransformerLayer(4, 2, 8, dropout=0.1).eval(), torch.randn(3, 4)

    def norm(y):
        return (y - y.mean(axis=1, keepdims=True)) / np.sqrt(y.var(axis=1, keepdims=True) + 1e-5)

    middle = attention(layer.attend[1], norm(array(x))) + array(x)
    inner = linear(layer.feed[1], norm(middle))
    close(layer(x[None])[0], linear(layer.feed[3], inner * (1 + erf(inner / 2**0.5)) / 2) + middle)


def test_graph_equations_7_and_8():
    layer, nodes = elp_net.GraphLearner(3, 4, neighbours=2), torch.randn(2, 5, 3)
    for frame in range(2):
        x = array(nodes[frame])
        full = softmax(np.tanh(linear(layer.source, x)) @ np.tanh(linear(layer.target, x)).T, axis=1)
        close(layer(nodes)[frame], np.where(full >= np.sort(full, axis=1)[:, -2:-1], full, 0))
        assert not np.allclose(full, full.T)


def inception(layer, series):
    """[inputs, steps] to [outputs, steps]"""
    outputs = []
    for convolution in layer.filters:
        taps, bias = array(convolution.weight)[..., ::-1], array(convolution.bias)
        steps = [
            bias
            + sum(
                taps[..., i] @ series[:, t - layer.dilation * i]
                for i in range(taps.shape[-1])
                if t >= layer.dilation * i
            )
            for t in range(series.shape[1])
        ]
        outputs.append(np.array(steps).T)
    return np.vstack(outputs)


@pytest.mark.parametrize("dilation", [1, 2])
def test_gated_inception_equations_9_and_10(dilation):
    layer, nodes = elp_net.TemporalConvolution(3, 7, dilation), torch.randn(1, 10, 2, 3)
    assert [each.kernel_size[0] for each in layer.filter.filters] == [2, 3, 6, 7, 9]
    series = array(nodes[0, :, 1]).T
    close(
        layer(nodes)[0, :, 1],
        (np.tanh(inception(layer.filter, series)) / (1 + np.exp(-inception(layer.gate, series)))).T,
    )


def test_mix_hop_equations_11_and_12():
    layer, nodes = elp_net.MixHop(2, hops=2, retain=0.05), torch.tensor([[1.0, 0], [0, 2]])
    # One edge, from node 0 to node 1: with loops and normalised, the rows are (1/2, 1/2) and (0, 1).
    hops = [np.array([[1.0, 0], [0, 2]]), np.array([[0.525, 0.95], [0, 2]]), np.array([[0.299375, 1.40125], [0, 2]])]
    close(
        layer(nodes, torch.tensor([[0.0, 1], [0, 0]])),
        sum(attention(each, hop) + hop for each, hop in zip(layer.attentions, hops)),
    )


def test_news_travels_along_an_edge_and_against_it_and_nowhere_else():
    layer = elp_net.GraphLayer(3, settings_for("elp-net"), 1)
    for name, weights in layer.named_parameters():
        if name.endswith("value.weight"):
            torch.nn.init.zeros_(weights)  # attention would join all the nodes
    edges = torch.tensor([[0.0, 1, 0], [0, 0, 0], [0, 0, 0]])
    # [node reached, node changed] at the one step of one window
    effect = torch.autograd.functional.jacobian(lambda nodes: layer(nodes, edges), torch.randn(1, 1, 3, 3))
    reached = effect[0, 0, :, :, 0, 0].abs().sum(dim=(1, 3)) > 0
    assert reached.tolist() == [[True, True, False], [True, True, False], [False, False, True]]


def test_each_piece_has_a_gru_of_its_own_that_starts_from_zero():
    heads, inputs = GruHeads(2, 3, 4, 1, 5), torch.randn(1, 3, 2, 3)
    gru, state = heads.grus[1], np.zeros(4)
    for step in range(3):
        x = np.split(array(gru.weight_ih_l0) @ array(inputs[0, step, 1]) + array(gru.bias_ih_l0), 3)
        h = np.split(array(gru.weight_hh_l0) @ state + array(gru.bias_hh_l0), 3)
        reset, keep = (1 / (1 + np.exp(-x[gate] - h[gate])) for gate in (0, 1))
        state = (1 - keep) * np.tanh(x[2] + reset * h[2]) + keep * state
        close(heads(inputs, last_only=False)[0, step, 1], linear(heads.outputs[1], state))


def test_loss_equation_13():
    chances = torch.tensor([[[[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]], [[0.2, 0.4, 0.4], [0.3, 0.3, 0.4]]]])
    steps, pieces, hexes = 2, 2, 3
    published = -np.log(0.5 * 0.8 * 0.2) / steps / hexes
    close(location_loss(chances.log(), torch.tensor([[[0, 2], [0, IGNORED]]])), published * hexes / pieces)


def dense(inputs, outputs):
    return inputs * outputs + outputs


def conv(inputs, outputs, kernel=3):
    return dense(inputs * kernel * kernel, outputs) + 2 * outputs


def gru(inputs, width):
    return 3 * (dense(inputs, width) + dense(width, width))


def resnet(planes, vector):
    return (
        conv(planes, 20)
        + 16 * conv(20, 20)
        + conv(20, 6, 1)
        + (vector and dense(300, vector))
        + 6 * dense(20196 + vector, 3366)
    )


def cnn_gru(width):
    return (
        conv(19, 20)
        + conv(20, 20)
        + conv(20, 6)
        + dense(300, 100)
        + 6 * (dense(20296, width) + gru(width, width) + dense(width, 3366))
    )


ELP_NET = (
    conv(19, 20) + conv(20, 20) + conv(20, 12) + dense(3366, 3366)
    + dense(300, 128) + 3 * 128**2 + 4 * 128 + dense(128, 256) + dense(256, 128)
    + 2 * 3366 * 128
    + 2 * (dense(3366 * 2, 204) + sum(dense(3366 * kernel, 205) for kernel in (3, 6, 7, 9)))
    + 2 * 4 * 3 * 1024**2
    + 6 * (gru(128 + 12 * 1024, 512) + dense(512, 3366))
)  # fmt: skip


@pytest.mark.parametrize(
    ("name", "kind", "changes", "expected"),
    [
        ("res-tensor", ResNet, {}, resnet(13, 0)),
        ("res-tensor-map", ResNet, {}, resnet(19, 0)),
        ("res-tensor-vector", ResNet, {}, resnet(19, 100)),
        ("cnn-gru", CnnGru, {}, cnn_gru(100)),
        ("cnn-gru", CnnGru, {"width": 200}, cnn_gru(200)),
        ("cnn-msa-gru", CnnGru, {}, cnn_gru(100) + 3 * 100**2),
        ("elp-net", elp_net.ElpNet, {}, ELP_NET),
    ],
)
def test_paper_presets_have_the_parameters_that_their_layers_imply(name, kind, changes, expected):
    with torch.device("meta"):
        network = kind(AAGWS, settings_for(name, "paper", changes))
    assert sum(each.numel() for each in network.parameters()) == expected


@pytest.mark.parametrize(
    ("name", "kind", "changes", "millions"),
    [("cnn-gru", CnnGru, {"width": 200}, 29.9), ("res-tensor-vector", ResNet, {}, 410)],
)
def test_sizes_are_those_of_the_released_networks(name, kind, changes, millions):
    with torch.device("meta"):
        network = kind(AAGWS, settings_for(name, "paper", changes))
    assert sum(each.numel() for each in network.parameters()) == pytest.approx(millions * 1e6, rel=0.002)


@pytest.mark.parametrize(
    ("name", "changes"),
    [(name, {}) for name in PAPERS]
    + [("cnn-gru", {"convolutions": 9, "gru_layers": 2})]
    + [("elp-net", {"gnn_layers": gnn, "transformer_layers": layers}) for gnn, layers in ((0, 0), (0, 5), (5, 0))],
)
def test_every_weight_takes_part(name, changes, small):
    network, layout = window_network(name, settings_for(name, "quick", changes), small), Layout.of(small)
    logits = network(torch.rand(2, 10, layout.planes, 20, 20), torch.rand(2, 10, layout.bits))
    assert logits.shape == (2, 10, 3, 400)
    logits.square().sum().backward()
    assert [key for key, each in network.named_parameters() if each.grad is None] == []
