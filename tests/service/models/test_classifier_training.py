import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from app.classifier.inputs import CLASSES
from app.classifier.model import load_classifier
from app.classifier.training import Examples
from app.errors import TooFewReadingsError
from app.grain.log import FanRun
from app.service.models.classifier_training import (
    agreement_with_labels,
    train_on_fan_log,
    train_on_simulated,
)
from app.service.models.rule_labelled import rule_labelled_hours
from app.service.models.twin_labelled import twin_labelled_hours
from app.simulate.population import random_warehouse
from benchmarks.papers.classifier import trained
from benchmarks.papers.classifier_variants import VARIANTS
from tests.advice.scenes import DAY, NOW, SETTINGS, advice_for, scene


def fan_log(runs, mode):
    """Starts at which both cooling and anti-condensation were needed and allowed."""
    rng = np.random.default_rng(0)
    for run in range(runs):
        grain_c, now = rng.uniform(14, 26), NOW + run * DAY
        air_c, inside_c = grain_c - rng.uniform(9, 13, 2)
        yield scene([grain_c] * 3, air_c, inside_c=inside_c, now=now, log=[FanRun(start=now, mode=mode)]), mode


def test_training_is_repeatable_and_reports_progress():
    reports = []
    first = train_on_simulated(3, "cpu", houses=1, progress=lambda *report: reports.append(report[:2]))
    assert reports == [(1, 2), (2, 2), (16, 16)]
    assert first.name == train_on_simulated(3, "cpu", houses=1).name
    assert first.card["scores"]["examples"] == 1000
    assert "command" not in first.card


def test_shipped_weights_still_agree_with_their_labels():
    parts = [twin_labelled_hours(random_warehouse(seed, 365), 300, seed, SETTINGS) for seed in range(10)]
    scores = agreement_with_labels(load_classifier(None, "cpu"), Examples.joined(parts))
    assert scores["accuracy"] > 0.99
    assert scores["recall"]["cooling"] > 0.95
    assert scores["choice_accuracy"] > 0.95


@pytest.fixture
def released(tmp_path):
    """A classifier as 0.1.0 stored it: one head, and no humidity inside."""
    with zipfile.ZipFile(Path(__file__).parents[2] / "fixtures" / "store-0001.zip") as archive:
        return load_classifier(Path(archive.extract("models/classifier.safetensors", tmp_path)), "cpu")


@pytest.mark.parametrize("inside_rh_pct", [np.nan, 90])
def test_a_classifier_of_the_first_release_answers_as_it_did(released, inside_rh_pct):
    situation = scene(air_c=15.98, inside_c=12)
    situation = replace(situation, air=replace(situation.air, inside_rh_pct=np.full(48, inside_rh_pct)))
    then = dict.fromkeys(CLASSES, 0) | {"anti_condensation": 0.9001, "none": 0.0999}
    assert advice_for(situation, classify=released).probabilities == pytest.approx(then, abs=2e-4)
    assert released.name == "resnet-attention-3030fe67"


@pytest.mark.parametrize("is_released", [False, True])
def test_a_depots_habit_is_learnt_and_the_rest_kept(released, is_released, tmp_path):
    base = released if is_released else load_classifier(None, "cpu")
    train_on_fan_log(base, fan_log(24, "anti_condensation"), SETTINGS).save(tmp_path / "tuned.safetensors")
    tuned = load_classifier(tmp_path / "tuned.safetensors", "cpu")
    scores = tuned.card["scores"]
    assert (scores["held_out_runs"], scores["base_agreement"], scores["agreement"]) == (6, 0, 1)
    both = scene(inside_c=9)
    assert [advice_for(both, classify=model).mode for model in (base, tuned)] == ["cooling", "anti_condensation"]
    assert advice_for(scene(air_c=25), classify=tuned).probabilities["none"] > 0.9


def test_runs_that_the_rules_forbid_teach_nothing():
    runs = [*fan_log(19, "cooling"), *fan_log(5, "conditioning")]
    with pytest.raises(TooFewReadingsError, match=r"needs 20 runs .* there are 19, and 5 others"):
        train_on_fan_log(load_classifier(None, "cpu"), runs, SETTINGS)


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_of_the_comparison_learns(name):
    examples = rule_labelled_hours(random_warehouse(0, 60), 100, 0, SETTINGS)
    before, after = (agreement_with_labels(trained(name, examples, 0, steps), examples) for steps in (0, 20))
    assert after["cross_entropy"] < before["cross_entropy"] / 2
