"""The ResNet-attention network: convolution, max pool, four residual blocks, self-attention, average pool, linear."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from app.classifier.features import DEPTHS, MEASURES, PROFILE_CHANNELS, RANKS
from app.classifier.inputs import CLASSES

BLOCKS = 4
STEPS, STEEPNESS = 9, 10.0


@dataclass(frozen=True)
class NetworkConfig:
    facts: int
    channels: int = 32
    attention: bool = True
    heads: int = 1  # as in the weights of 0.1.0, whose card does not say


class SelfAttention(nn.Module):
    """Multi-headed and residual, over the positions of (batch, channel, position)."""

    def __init__(self, channels: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(channels, 3 * channels)

    def forward(self, signal: Tensor) -> Tensor:
        query, key, value = self.project(signal.mT).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        weights = (query @ key.mT * query.shape[-1] ** -0.5).softmax(-1)
        attended: Tensor = weights @ value
        return signal + attended.mT.flatten(1, 2)


def _convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv1d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm1d(outputs))


def _attention(config: NetworkConfig) -> nn.Module:
    return SelfAttention(config.channels, config.heads) if config.attention else nn.Identity()


class ResidualBlock(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.channels
        self.path = nn.Sequential(_convolution(width, width), nn.ReLU(), _convolution(width, width), _attention(config))

    def forward(self, signal: Tensor) -> Tensor:
        return nn.functional.relu(signal + self.path(signal))


class ResNetAttention(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.stem = _convolution(PROFILE_CHANNELS, config.channels)
        self.facts = nn.Linear(config.facts + MEASURES * STEPS, config.channels * DEPTHS)
        self.pool = nn.MaxPool1d(RANKS)
        self.blocks = nn.Sequential(*(ResidualBlock(config) for _ in range(BLOCKS)), _attention(config))
        self.head = nn.Linear(config.channels, len(CLASSES))

    def forward(self, profiles: Tensor, facts: Tensor) -> Tensor:
        """Logits, (batch, class)."""
        measures, others = facts[:, :MEASURES], facts[:, MEASURES : self.config.facts]
        # Each measure also as a ladder of steep steps: from the plain value, sharp limits take far longer to learn.
        ladder = (STEEPNESS * (measures[..., None] - torch.arange(STEPS, device=facts.device))).tanh().flatten(1)
        context = self.facts(torch.cat([measures / 5, ladder / 2, others], 1)).unflatten(1, (-1, DEPTHS))
        signal = nn.functional.relu(self.pool(self.stem(profiles)) + context)
        logits: Tensor = self.head(self.blocks(signal).mean(-1))
        return logits
