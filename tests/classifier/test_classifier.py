from dataclasses import replace

import numpy as np
import pytest
import torch

from app.advice.observation import mode_input, observe
from app.classifier.features import encode
from app.classifier.inputs import CLASSES
from app.classifier.model import load_classifier
from app.classifier.network import NetworkConfig, ResNetAttention, SelfAttention
from app.classifier.training import Examples, score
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


def test_shipped_weights_share_a_tie_in_the_rules_order(shipped):
    probabilities = shipped(example(air_c=8, rh_pct=40, inside_c=10))
    assert 0.55 < probabilities["cooling"] < 0.9
    assert 0.1 < probabilities["anti_condensation"] < 0.45


def test_shipped_weights_read_the_humidity_inside_if_it_is_known(shipped):
    both = example(air_c=8, rh_pct=40, inside_c=10)
    answers = [shipped(replace(both, headspace_rh_pct=rh_pct))["cooling"] for rh_pct in (None, 30, 100)]
    assert len(set(answers)) == 3
    assert min(answers) > 0.5
    assert shipped(replace(example(), headspace_rh_pct=60))["cooling"] > 0.9  # without the temperature inside


@pytest.mark.parametrize("grid", [(1, 1, 1), (1, 1, 12), (7, 10, 4), (30, 2, 2)])
def test_any_grid(shipped, grid):
    field_c = np.full(grid, 20.0)
    field_c[0, 0, :-1] = np.nan
    assert shipped(replace(example(), field_c=field_c))["cooling"] > 0.9


def test_profile_runs_from_the_top_buried_layer_and_from_cold_to_warm():
    field_c = np.array([np.nan, 30, 10]) + np.array([3, 0, 2, 1])[:, None, None]
    profiles, _ = encode([replace(example(), field_c=field_c, air_c=0)])
    assert 10 * profiles[0, 0] == pytest.approx([30, 31, 32, 33] * 2 + [10, 11, 12, 13] * 2)


@pytest.mark.parametrize("heads", [1, 4])
def test_attention_agrees_with_torch_and_can_be_left_out(heads):
    torch.manual_seed(0)
    layer, signal = SelfAttention(8, heads), torch.randn(3, 8, 5)
    torchs = torch.nn.MultiheadAttention(8, heads, batch_first=True)
    torchs.in_proj_weight, torchs.in_proj_bias = layer.project.weight, layer.project.bias
    torch.nn.init.eye_(torchs.out_proj.weight)
    expected, _ = torchs(signal.mT, signal.mT, signal.mT)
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
    labels = [{"cooling": 1}, {"cooling": 1}, {"none": 1}, {"cooling": 0.25, "anti_condensation": 0.75}]
    probabilities = np.array([[0.5, 0.1, 0, 0, 0, 0.4], *[[0.1, 0.4, 0, 0, 0, 0.5]] * 3])
    scores = score(Examples.of([example()] * 4, labels), probabilities)
    choice_entropy = -0.25 * np.log(0.1) - 0.75 * np.log(0.4)
    expected = {
        "accuracy": 2 / 4,
        "macro_precision": (1 + 0 + 1 / 3) / 3,
        "macro_recall": (1 / 2 + 0 + 1) / 3,
        "macro_f1": (2 / 3 + 0 + 1 / 2) / 3,
        "cross_entropy": (choice_entropy - np.log(0.5 * 0.1 * 0.5)) / 4,
        "choices": 1,
        "choice_accuracy": 1,
        "choice_accuracy_of_rules_order": 0,
        "choice_cross_entropy": choice_entropy,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert scores["recall"] == {"cooling": 0.5, "anti_condensation": 0, "none": 1}
    assert scores["confusion"]["cooling"] == [1, 0, 0, 0, 0, 1]
