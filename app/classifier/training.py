"""Fitting the network to labelled examples, and scoring it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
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
    options: Flags  # (example, class): the answers among which there was to choose
    shares: Floats  # (example, class): the probabilities to learn

    @classmethod
    def of(cls, inputs: Sequence[ModeInput], labels: Sequence[Mapping[str, float]]) -> Self:
        """A label gives each option its share."""
        shares = np.array([[label.get(name, np.nan) for name in CLASSES] for label in labels], np.float32)
        return cls(*encode(inputs), np.isfinite(shares), np.nan_to_num(shares))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def select(self, which: Flags) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def has_choice(self) -> Flags:
        return np.asarray(self.options.sum(1) > 1)

    def advised(self, probabilities: Floats) -> Integers:
        """The likeliest of each example's options."""
        return np.asarray(np.where(self.options, probabilities, -1).argmax(1))


def fit(
    network: ResNetAttention, examples: Examples, steps: int, learning_rate: float, seed: int, progress: Progress
) -> None:
    """A network in train mode learns its batch statistics first. Then they are frozen: their noise blurs thresholds.

    Most hours are plain cases. Examples are drawn by their last error, so that the steps go to those near a limit.
    Those with a choice are not: their error is partly chance, and chasing it would skew the probabilities.
    """
    device, rng = network.head.weight.device, np.random.default_rng(seed)
    arrays = (examples.profiles, examples.facts, examples.shares)
    profiles, facts, shares = (torch.as_tensor(array, device=device) for array in arrays)
    interest, has_choice = np.full(len(examples), FIRST_INTEREST), examples.has_choice
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.05, fused=device.type != "mps")
    for first in range(0, steps, ROUND):
        network.train(network.training and first < steps * NORMALISING_SHARE)
        batches = rng.choice(len(examples), (min(ROUND, steps - first), BATCH), p=interest / interest.sum())
        for step, batch in enumerate(batches, first + 1):
            for group in optimiser.param_groups:  # a short warm-up, then straight down to zero
                group["lr"] = learning_rate * min(20 * step / steps, (steps + 1 - step) / steps)
            logits = network(profiles[batch], facts[batch])
            losses = torch.nn.functional.cross_entropy(logits, shares[batch], reduction="none")
            optimiser.zero_grad()
            torch.autograd.backward(losses.mean())
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            errors = losses.detach().clamp(0, 1).sqrt().cpu().numpy()
            interest[batch] = np.where(has_choice[batch], FIRST_INTEREST, LEAST_INTEREST + errors)
        progress(step, steps, f"training, loss {losses.mean().item():.3f}")


def score(examples: Examples, probabilities: Floats) -> dict[str, Any]:
    """The class with the largest share counts as true. Means are over the classes that have a true example."""
    true, predicted, chosen = examples.shares.argmax(1), probabilities.argmax(1), examples.has_choice
    confusion = np.bincount(true * len(CLASSES) + predicted, minlength=len(CLASSES) ** 2).reshape(len(CLASSES), -1)
    present = np.flatnonzero(confusion.sum(1))
    hits, actual, claimed = (counts[present] for counts in (confusion.diagonal(), confusion.sum(1), confusion.sum(0)))
    entropies = -(examples.shares * np.log(probabilities.clip(1e-9))).sum(1)
    values = {
        "accuracy": true == predicted,
        "macro_precision": hits / claimed.clip(1),
        "macro_recall": hits / actual,
        "macro_f1": 2 * hits / (actual + claimed),
        "cross_entropy": entropies,
        "choice_accuracy": (true == examples.advised(probabilities))[chosen],
        "choice_accuracy_of_rules_order": (true == examples.options.argmax(1))[chosen],
        "choice_cross_entropy": entropies[chosen],
    }
    return {
        "examples": len(true),
        "choices": int(chosen.sum()),
        **{name: round(float(each.mean()), 4) for name, each in values.items() if each.size},
        "recall": {CLASSES[index]: round(float(share), 4) for index, share in zip(present, hits / actual, strict=True)},
        "confusion": dict(zip(CLASSES, confusion.tolist(), strict=True)),
    }
