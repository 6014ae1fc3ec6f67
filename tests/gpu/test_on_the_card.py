"""Both networks on CUDA against the CPU. The tolerances allow for TF32, in which newer cards convolve."""

from contextlib import suppress
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from app.classifier.model import load_classifier
from app.forecast.device import choose_device, scan_backend
from app.forecast.forecaster import load_forecaster
from app.forecast.layers.scan import selective_scan
from benchmarks.parts.gpu_work import SHORT_TRAININGS, history, hours
from tests.gpu.scans import SHAPES, assert_agree, output_and_gradients

CPU = torch.device("cpu")
NETWORKS = pytest.mark.parametrize("network", SHORT_TRAININGS)


class EnoughStepsError(Exception):
    pass


def first_gradients(network, device, optimiser_steps=4):
    """Each step then follows made-up gradients, so that both devices keep the same weights."""
    steps, generator = [], torch.Generator().manual_seed(0)

    def record(optimiser, *_):
        parameters = [each for group in optimiser.param_groups for each in group["params"]]
        assert {each.device for each in parameters} == {device}
        steps.append([each.grad.cpu().clone() for each in parameters])
        if len(steps) == optimiser_steps:
            raise EnoughStepsError
        for each in parameters:
            each.grad.copy_(torch.randn(each.shape, generator=generator))

    with register_optimizer_step_pre_hook(record), suppress(EnoughStepsError):
        SHORT_TRAININGS[network](device)
    assert len(steps) == optimiser_steps
    return steps


def assert_same_forecast(ours, theirs):
    one, other = ours.forecast(history()), theirs.forecast(history())
    assert np.abs(one.sensors_c[-1] - history().filled_c[-1]).max() > 0.1
    for name in ("sensors_c", "mean_low_c", "mean_high_c"):
        np.testing.assert_allclose(getattr(one, name), getattr(other, name), rtol=0, atol=0.05, equal_nan=False)


def assert_same_probabilities(ours, theirs):
    one, other = (each.probabilities(hours().profiles, hours().facts) for each in (ours, theirs))
    np.testing.assert_allclose(one, other, rtol=0, atol=0.03, equal_nan=False)


def test_auto_is_the_card(card):
    assert choose_device("auto") == card


def test_the_command_runs_on_the_card(card, granair):
    granair("simulate", "--days", "60")
    granair("import", "simulated")
    assert f"Computed on {card}, with the mamba-ssm scan." in granair("run")


@SHAPES
def test_the_scan_gives_the_cpu_s_outputs_and_gradients(card, shape):
    assert_agree(output_and_gradients(selective_scan, shape, card), output_and_gradients(selective_scan, shape), 1e-3)


def test_forecasts_and_training_go_through_the_compiled_kernel(card, mamba_ssm, monkeypatch):
    assert scan_backend(card) == "mamba-ssm"
    kernel = Mock(wraps=mamba_ssm.selective_scan_cuda)
    monkeypatch.setattr(mamba_ssm, "selective_scan_cuda", kernel)
    load_forecaster(None, card).forecast(history())
    assert kernel.fwd.called
    first_gradients("default", card)
    assert kernel.bwd.called


def test_the_shipped_forecaster_agrees_with_the_cpu(card):
    assert_same_forecast(load_forecaster(None, card), load_forecaster(None, CPU))


def test_the_shipped_classifier_agrees_with_the_cpu(card):
    assert_same_probabilities(load_classifier(None, card), load_classifier(None, CPU))


@NETWORKS
def test_training_has_the_cpu_s_gradients(card, network, monkeypatch):
    monkeypatch.setattr(torch.nn.Dropout, "forward", lambda self, values: values)  # each device draws its own mask
    for on_card, on_cpu in zip(first_gradients(network, card), first_gradients(network, CPU), strict=True):
        largest = max(each.norm() for each in on_cpu)
        for gradient, right in zip(on_card, on_cpu, strict=True):
            assert (gradient - right).norm() <= 0.05 * right.norm() + 1e-4 * largest
    assert largest > 0


@NETWORKS
def test_what_is_trained_on_the_card_serves_on_the_cpu(card, network, tmp_path):
    trained, path = SHORT_TRAININGS[network](card), tmp_path / "model.safetensors"
    trained.save(path)
    if network == "classifier":
        assert_same_probabilities(trained, load_classifier(path, CPU))
    else:
        assert_same_forecast(trained, load_forecaster(path, CPU))
