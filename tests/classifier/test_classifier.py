from dataclasses import replace

import numpy as np
import pytest
import torch

from app.advice.observation import mode_input, observe
from app.classifier.features import encode
from app.classifier.inputs import CLASSES
from app.classifier.model import load_classifier
from app.classifier.network import NetworkConfig, ResNetAttention, SelfAttention
from app.classifier.training import score
from app.errors import InputError
from app.weights import save_weights
from tests.advice.scenes import SETTINGS, scene


@pytest.fixture(scope="module")
def shipped():
    return load_classifier(None, "cpu")


def example(**given):
    seen = observe(scene(**given), SETTINGS)
    return mode_input(seen.pile, seen.buried_c, seen.air, (), SETTINGS)


@pytest.mark.parametrize(
    ("given", "mode"),
    [
        ({"air_c": 10}, "cooling"),
        ({"air_c": 14, "inside_c": 12}, "anti_condensation"),
        ({"air_c": 20, "rh_pct": 40, "moisture_pct": 14.5, "depth_m": 2.5}, "dehumidification"),
        ({"layers_c": (28, 27, 27), "air_c": 26, "inside_c": 33}, "heat_dissipation"),
        ({"air_c": 19, "rh_pct": 88, "moisture_pct": 10.5, "depth_m": 2, "target_moisture_pct": 12}, "conditioning"),
        ({"air_c": 10, "rh_pct": 80, "rain_mm": 2}, "none"),
    ],
)
def test_shipped_weights_know_every_class(shipped, given, mode):
    probabilities = shipped(example(**given))
    assert list(probabilities) == list(CLASSES)
    assert probabilities[mode] > 0.9


@pytest.mark.parametrize("grid", [(1, 1, 1), (1, 1, 12), (7, 10, 4), (30, 2, 2)])
def test_any_grid(shipped, grid):
    field_c = np.full(grid, 20.0)
    field_c[0, 0, :-1] = np.nan
    assert shipped(replace(example(), field_c=field_c))["cooling"] > 0.9


def test_profile_runs_from_the_top_buried_layer_and_from_cold_to_warm():
    field_c = np.array([np.nan, 30, 10]) + np.array([3, 0, 2, 1])[:, None, None]
    profiles, _ = encode([replace(example(), field_c=field_c, air_c=0)])
    assert 10 * profiles[0, 0] == pytest.approx([30, 31, 32, 33] * 2 + [10, 11, 12, 13] * 2)


def test_attention_agrees_with_torch_and_can_be_left_out():
    torch.manual_seed(0)
    layer, signal = SelfAttention(8), torch.randn(3, 8, 4)
    expected = torch.nn.functional.scaled_dot_product_attention(*layer.project(signal.mT).chunk(3, -1))
    torch.testing.assert_close(layer(signal), signal + expected.mT)
    for attention, layers in ((True, 5), (False, 0)):
        modules = ResNetAttention(NetworkConfig(40, attention=attention)).modules()
        assert sum(isinstance(module, SelfAttention) for module in modules) == layers


def test_saved_classifier_answers_the_same(shipped, tmp_path):
    shipped.save(tmp_path / "copy.safetensors")
    copy = load_classifier(tmp_path / "copy.safetensors", "cpu")
    assert (copy.name, copy.card, copy(example())) == (shipped.name, shipped.card, shipped(example()))


def test_weights_of_another_shape_are_refused(shipped, tmp_path):
    save_weights(tmp_path / "old.safetensors", "classifier", shipped.network.state_dict(), {"config": {"facts": 9}})
    with pytest.raises(InputError, match="train it again"):
        load_classifier(tmp_path / "old.safetensors", "cpu")


def test_scores_on_a_worked_example():
    scores = score(np.array([0, 0, 0, 5]), np.array([0, 0, 5, 5]))
    assert (scores["accuracy"], scores["macro_f1"]) == (0.75, round((4 / 5 + 2 / 3) / 2, 4))
    assert scores["recall"] == {"cooling": 0.6667, "none": 1}
    assert scores["confusion"]["cooling"] == [2, 0, 0, 0, 0, 1]
