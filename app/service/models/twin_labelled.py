"""Hours of simulated warehouses, labelled by the twin wherever the rules leave a choice."""

from app.advice.climate import LocalClimate, air_by_month, local_climate
from app.advice.settings import AdviceSettings
from app.classifier.training import Examples
from app.grain.clock import to_datetime
from app.grain.facts import WarehouseFacts
from app.grain.log import MoistureSample
from app.service.models.mode_trials import TRIAL_HOURS, Trial, resting_twin
from app.service.models.rule_labelled import Hour, air_at, random_hours, rule_label
from app.simulate.warehouse import SimulatedWarehouse


def twin_labelled_hours(house: SimulatedWarehouse, hours: int, seed: int, settings: AdviceSettings) -> Examples | None:
    if not (drawn := random_hours(house, hours, seed, settings)):
        return None
    climate = local_climate(air_by_month(house.air, {}), house.design.region, None)
    labels = [
        _trial(house, hour, climate, settings).label(hour.modes) if len(hour.modes) > 1 else rule_label(hour.modes)
        for hour in drawn
    ]
    return Examples.of([hour.example for hour in drawn], labels)


def _trial(house: SimulatedWarehouse, hour: Hour, climate: LocalClimate, settings: AdviceSettings) -> Trial:
    """The twin is told the truth about the fans, and about whatever the keeper has not recorded."""
    design, truth, pile = house.design, house.truth, hour.pile
    facts = WarehouseFacts(
        grain=pile.facts.grain or design.grain,
        depth_m=pile.facts.depth_m or design.depth_m,
        tonnes=design.tonnes,
        fan_airflow_m3_h=design.fan_airflow_m3_h,
        fan_power_kw=design.fan_power_kw,
    )
    now, moisture_pct = to_datetime(truth.times[hour.number]), pile.moisture_pct or truth.moisture_pct[hour.number]
    twin = resting_twin(now, facts, [MoistureSample(time=now, moisture_pct=moisture_pct)], hour.example.field_c)
    airs = [air_at(house, hour.number + ahead) for ahead in range(TRIAL_HOURS)]
    return Trial(twin, pile, airs, climate, house.zone, settings)
