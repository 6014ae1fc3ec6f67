"""Facts that contradict each other, as a slipped decimal point makes them. The bounds are wide, and our own."""

from app.advice.pile import class_limits_c
from app.advice.reasons import Reason
from app.grain.facts import WarehouseFacts

BULK_KG_M3 = (350, 1000)  # paddy has about 580 and wheat 780; a round pile fills only 79 % of its square
AIRFLOW_M3_H_T = (0.3, 100)
FAN_W_PER_M3_H = (0.02, 3)


def fact_doubts(facts: WarehouseFacts) -> list[Reason]:
    doubts = []
    if facts.tonnes and facts.length_m and facts.width_m and facts.depth_m:
        volume_m3 = facts.length_m * facts.width_m * facts.depth_m
        if _outside(1000 * facts.tonnes / volume_m3, BULK_KG_M3):
            doubts.append(Reason.of("tonnes_against_volume", tonnes=facts.tonnes, volume_m3=round(volume_m3)))
    if facts.tonnes and facts.fan_airflow_m3_h and _outside(facts.fan_airflow_m3_h / facts.tonnes, AIRFLOW_M3_H_T):
        doubts.append(Reason.of("airflow_against_tonnes", airflow_m3_h=facts.fan_airflow_m3_h, tonnes=facts.tonnes))
    for airflow_m3_h, power_kw in (
        (facts.fan_airflow_m3_h, facts.fan_power_kw),
        (facts.slow_fan_airflow_m3_h, facts.slow_fan_power_kw),
        (facts.headspace_fan_m3_h, facts.headspace_fan_power_kw),
        (facts.recirculation_m3_h, facts.recirculation_power_kw),
    ):
        if airflow_m3_h and power_kw and _outside(1000 * power_kw / airflow_m3_h, FAN_W_PER_M3_H):
            doubts.append(Reason.of("power_against_airflow", power_kw=power_kw, airflow_m3_h=airflow_m3_h))
    if (facts.slow_fan_share or 0) >= 1:
        doubts.append(Reason.of("slow_fans_not_slower"))
    if (facts.air_conditioning_power_kw or 0) > (facts.air_conditioning_kw or float("inf")):
        doubts.append(Reason.of("draws_more_than_it_cools"))
    if (facts.target_moisture_pct or 0) > (facts.safe_moisture_pct or 100):
        doubts.append(Reason.of("target_above_safe_moisture"))
    limits_c = class_limits_c(facts)
    if limits_c and (facts.target_temperature_c or 0) > limits_c[0]:
        doubts.append(Reason.of("target_above_class", limit_c=limits_c[0]))
    return doubts


def _outside(value: float, bounds: tuple[float, float]) -> bool:
    return not bounds[0] <= value <= bounds[1]
