"""A trained classifier: asked for probabilities, saved and loaded."""

from dataclasses import asdict
from pathlib import Path

import torch

from app.classifier.features import encode
from app.classifier.inputs import CLASSES, ModeInput
from app.classifier.network import NetworkConfig, ResNetAttention
from app.errors import InputError
from app.grain.arrays import Floats
from app.weights import Card, load_weights, save_weights, shipped_path, weights_digest

KIND = "classifier"
BATCH = 2048


class ModeClassifier:
    def __init__(self, network: ResNetAttention, card: Card) -> None:
        self.network = network.eval()
        self.card: Card = card | {"config": asdict(network.config)}
        self.device = network.head.weight.device
        self.name = f"resnet-attention-{weights_digest(network.state_dict())[:8]}"

    def __call__(self, example: ModeInput) -> dict[str, float]:
        return dict(zip(CLASSES, self.probabilities(*encode([example]))[0].tolist(), strict=True))

    @torch.inference_mode()
    def probabilities(self, profiles: Floats, facts: Floats) -> Floats:
        """(example, class) from encoded examples."""
        arrays = [torch.as_tensor(array, device=self.device) for array in (profiles, facts)]
        logits = [self.network(*(array[at : at + BATCH] for array in arrays)) for at in range(0, len(facts), BATCH)]
        return torch.cat(logits).softmax(-1).cpu().numpy()

    def save(self, path: Path) -> None:
        save_weights(path, KIND, self.network.state_dict(), self.card)


def load_classifier(path: Path | None, device: torch.device | str) -> ModeClassifier:
    """Without a path, the shipped one."""
    path = path or shipped_path(KIND)
    state, card = load_weights(path, KIND)
    try:
        network = ResNetAttention(NetworkConfig(**card["config"]))
        network.load_state_dict(state)
    except (KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} does not fit this version's classifier; train it again") from error
    return ModeClassifier(network.to(device), card)
