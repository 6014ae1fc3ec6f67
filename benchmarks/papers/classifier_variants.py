"""The classifier's network with less attention or input, and the paper's baselines in place of its residual blocks.

All keep the product's first layers, which turn the inputs into four positions of 32 channels, and its last one.
"""

from collections.abc import Callable

from torch import Tensor, nn

from app.classifier.features import DEPTHS
from app.classifier.network import NetworkConfig, ResNetAttention
from app.service.models.classifier_training import HEADS

HUMIDITY_FACTS = 4  # the last ones
RECURRENT_LAYERS = 2
VGG_CONVOLUTIONS = 13


class Recurrent(nn.Module):
    """Reads the positions from the top down, and gives its last state."""

    def __init__(self, kind: type[nn.GRU | nn.LSTM], width: int) -> None:
        super().__init__()
        self.layers = kind(width, width, RECURRENT_LAYERS, batch_first=True)

    def forward(self, signal: Tensor) -> Tensor:
        return self.layers(signal.mT)[0][:, -1, :, None]


def vgg(width: int) -> nn.Module:
    """With the network's last layer, three are fully connected. Four positions leave nothing to pool."""
    convolutions = (
        nn.Sequential(nn.Conv1d(width, width, 3, padding=1, bias=False), nn.BatchNorm1d(width), nn.ReLU())
        for _ in range(VGG_CONVOLUTIONS)
    )
    connected = nn.Linear(DEPTHS * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width), nn.ReLU()
    return nn.Sequential(*convolutions, nn.Flatten(), *connected, nn.Unflatten(1, (width, 1)))


def _baseline(facts: int, blocks: Callable[[int], nn.Module]) -> ResNetAttention:
    network = ResNetAttention(NetworkConfig(facts))
    network.set_submodule("blocks", blocks(network.config.channels), strict=True)
    return network


VARIANTS: dict[str, Callable[[int], ResNetAttention]] = {  # by the number of facts
    "cnn": lambda facts: _baseline(facts, vgg),
    "gru": lambda facts: _baseline(facts, lambda width: Recurrent(nn.GRU, width)),
    "lstm": lambda facts: _baseline(facts, lambda width: Recurrent(nn.LSTM, width)),
    "resnet": lambda facts: ResNetAttention(NetworkConfig(facts, attention=False)),
    "one-head": lambda facts: ResNetAttention(NetworkConfig(facts, heads=1)),
    "whole": lambda facts: ResNetAttention(NetworkConfig(facts, heads=HEADS)),
    "no-humidity": lambda facts: ResNetAttention(NetworkConfig(facts - HUMIDITY_FACTS, heads=HEADS)),
}
