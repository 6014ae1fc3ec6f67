"""Fitting the network to labelled examples, and scoring it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch

from app.classifier.features import encode
from app.classifier.inputs import CLASSES, ModeInput
from app.classifier.network import ResNetAttention
from app.grain.arrays import Flags, Floats, Integers
from app.progress import Progress

BATCH = 256
ROUND = 50  # steps between two draws
LEAST_INTEREST = 0.01
FIRST_INTEREST = 0.2
NORMALISING_SHARE = 0.15


@dataclass(frozen=True)
class Examples:
    profiles: Floats
    facts: Floats
    right: Flags  # (example, class): any of these answers counts

    @classmethod
    def of(cls, inputs: Sequence[ModeInput], answers: Sequence[Sequence[str]]) -> Self:
        return cls(*encode(inputs), np.array([[name in right for name in CLASSES] for right in answers]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("profiles", "facts", "right"))
        )

    def __len__(self) -> int:
        return len(self.right)

    def first_answer_only(self) -> Self:
        return type(self)(self.profiles, self.facts, self.right & (self.right.cumsum(1) == 1))


def fit(
    network: ResNetAttention, examples: Examples, steps: int, learning_rate: float, seed: int, progress: Progress
) -> None:
    """A network in train mode learns its batch statistics first. Then they are frozen: their noise blurs thresholds.

    Most hours are plain cases. Examples are drawn by their last error, so that the steps go to those near a limit.
    """
    device, rng = network.head.weight.device, np.random.default_rng(seed)
    arrays = (examples.profiles, examples.facts, examples.right)
    profiles, facts, right = (torch.as_tensor(array, device=device) for array in arrays)
    interest = np.full(len(examples), FIRST_INTEREST)
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.05, fused=device.type != "mps")
    for first in range(0, steps, ROUND):
        network.train(network.training and first < steps * NORMALISING_SHARE)
        batches = rng.choice(len(examples), (min(ROUND, steps - first), BATCH), p=interest / interest.sum())
        for step, batch in enumerate(batches, first + 1):
            for group in optimiser.param_groups:  # a short warm-up, then straight down to zero
                group["lr"] = learning_rate * min(20 * step / steps, (steps + 1 - step) / steps)
            log_chances = network(profiles[batch], facts[batch]).log_softmax(-1)
            losses = -log_chances.masked_fill(~right[batch], -torch.inf).logsumexp(-1)
            optimiser.zero_grad()
            losses.mean().backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            interest[batch] = LEAST_INTEREST + losses.detach().clamp(0, 1).sqrt().cpu().numpy()
        progress(step, steps, f"training, loss {losses.mean().item():.3f}")


def score(true: Integers, predicted: Integers) -> dict[str, Any]:
    """Both index CLASSES. Classes without a true example are left out of recall and F1."""
    confusion = np.bincount(true * len(CLASSES) + predicted, minlength=len(CLASSES) ** 2).reshape(len(CLASSES), -1)
    present = np.flatnonzero(confusion.sum(1))
    hits, actual, claimed = (counts[present] for counts in (confusion.diagonal(), confusion.sum(1), confusion.sum(0)))
    return {
        "examples": len(true),
        "accuracy": round(float(hits.sum() / len(true)), 4),
        "macro_f1": round(float((2 * hits / (actual + claimed)).mean()), 4),
        "recall": {CLASSES[index]: round(float(share), 4) for index, share in zip(present, hits / actual, strict=True)},
        "confusion": dict(zip(CLASSES, confusion.tolist(), strict=True)),
    }
