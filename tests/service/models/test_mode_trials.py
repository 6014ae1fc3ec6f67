import pytest

from app.advice.observation import observe
from app.advice.pile import Air
from app.service.models.mode_trials import TRIAL_HOURS, Result, Trial, resting_twin, shares
from app.service.models.rule_labelled import modes_open
from tests.advice.scenes import NOW, SETTINGS, ZONE, scene

FANS = {"tonnes": 3000, "fan_airflow_m3_h": 45_000, "fan_power_kw": 15}


def trial(situation, later=None):
    """The trial and the open modes. The air turns to `later` after three hours."""
    seen = observe(situation, SETTINGS)
    airs = [seen.air] * 3 + [later or seen.air] * (TRIAL_HOURS - 3)
    twin = resting_twin(NOW, situation.facts, situation.log, seen.buried_c)
    modes = modes_open(seen.pile, seen.air, (), SETTINGS)
    return Trial(twin, seen.pile, airs, situation.climate, ZONE, SETTINGS), modes


@pytest.mark.parametrize(
    ("second", "share"),
    [
        (Result(1, 0.5, 0.5), 0.27),
        (Result(0.95, 0.51, 0.501), 0.5),
        (Result(0, 0.5, 0.5), 1),
        (Result(2, 0.5, 0.5), 0),
        (Result(0, 0.6, 0.5), 0),
        (Result(0, 0.5, 0.6), 0),
        (Result(0, 0, 0.6), 0),
        (Result(2, 0.4, 0.5), 1),
        (Result(2, 0.5, 0.4), 1),
    ],
)
def test_harm_decides_before_money_and_money_before_the_order(second, share):
    won = shares({"cooling": Result(1, 0.5, 0.5), "anti_condensation": second})
    assert won.get("anti_condensation", 0) == pytest.approx(share, abs=0.005)
    assert sum(won.values()) == pytest.approx(1)


def test_modes_that_run_the_same_hours_keep_the_rules_order():
    tried, modes = trial(scene(air_c=2, inside_c=10, **FANS))
    assert tried.label(modes) == pytest.approx({"cooling": 0.73, "anti_condensation": 0.27}, abs=0.005)


def test_the_mode_whose_rule_runs_on_in_milder_air_proves_cheaper():
    tried, modes = trial(scene((28, 28, 28), 18, inside_c=15, **FANS), later=Air(22, 84))
    results = tried.results(modes)
    assert modes == ["cooling", "anti_condensation"]
    assert results["cooling"].cost < results["anti_condensation"].cost
    assert tried.label(modes)["cooling"] > 0.9


def test_airing_the_headspace_loses_while_the_pile_is_wet():
    tried, modes = trial(scene((28, 28, 28), 24, 40, inside_c=33, moisture_pct=14.5, depth_m=2.5, **FANS))
    results = tried.results(modes)
    assert results["heat_dissipation"].wetness_pct == pytest.approx(2, abs=0.05)
    assert results["dehumidification"].wetness_pct < results["heat_dissipation"].wetness_pct
    assert tried.label(modes) == {"dehumidification": 1, "heat_dissipation": 0}
