"""Reasons are codes with values, so that they can be translated. These are their English sentences."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, computed_field

from app.advice.sentences.alerts import ALERT_TEMPLATES
from app.advice.sentences.fan_effects import FAN_EFFECT_TEMPLATES
from app.advice.sentences.planning import PLANNING_TEMPLATES
from app.advice.sentences.readings import READING_TEMPLATES
from app.advice.sentences.records import RECORD_TEMPLATES
from app.advice.sentences.status import STATUS_TEMPLATES
from app.advice.sentences.summer import SUMMER_TEMPLATES
from app.language import translate
from app.rounding import tenths

Value = float | int | str

# Whole sentences with named placeholders. The only text values are ISO dates and names.
SENTENCES = {
    # Why a mode is needed, or is not
    "above_target": "The grain averages {grain_c} °C, above its target of {target_c} °C.",
    "at_target": "The grain averages {grain_c} °C, within its target of {target_c} °C.",
    "uneven_layers": "The grain's layers are {spread_c} °C apart; up to {limit_c} is even enough.",
    "surface_near_dew_point": (
        "The top of the pile or the air above it is at {surface_c} °C, and moisture from the warmer grain below "
        "condenses at {dew_point_c} °C."
    ),
    "no_condensation_risk": "Moisture from the grain is not about to condense on the top of the pile.",
    "moisture": "The grain holds {moisture_pct} % moisture; up to {safe_pct} % is safe.",
    "headspace": "The headspace is at {headspace_c} °C; it needs airing from {limit_c} °C.",
    "moisture_goal": "The grain holds {moisture_pct} % moisture; the goal is {goal_pct} %.",
    "no_moisture_goal": "No higher target moisture is set.",
    # What the air allows
    "air_below_grain": "The air is {difference_c} °C below the grain; {needed_c} needed to start.",
    "air_below_grain_running": "The air is {difference_c} °C below the grain; more than {needed_c} needed to run.",
    "air_above_grain": "The air is {difference_c} °C warmer than the grain; it must be {needed_c} °C colder.",
    "air_against_coldest": "The air is at {air_c} °C; above {grain_c} °C it would warm the coldest grain.",
    "air_against_top": "The air is at {air_c} °C; above {grain_c} °C it would warm the top of the pile.",
    "air_against_headspace": (
        "The air is at {air_c} °C and the headspace at {headspace_c} °C; it must be {needed_c} °C colder."
    ),
    "wetting_grain": "The air's dew point is {dew_point_c} °C; above {limit_c} °C it would wet the grain.",
    "wetting_coldest": "The air's dew point is {dew_point_c} °C; above {limit_c} °C it would wet the coldest grain.",
    "wetting_top": "The air's dew point is {dew_point_c} °C; above {limit_c} °C it would wet the top of the pile.",
    "condensing_on_grain": "The air's dew point is {dew_point_c} °C; it must be below the grain's {limit_c} °C.",
    "drying_air": "The air's dew point is {dew_point_c} °C; to dry the grain it must be below {limit_c} °C.",
    "moistening_air": "The air's dew point is {dew_point_c} °C; to moisten the grain it must be above {limit_c} °C.",
    "too_deep": "The pile is {depth_m} m deep; fans may change the moisture of piles up to {limit_m} m.",
    "too_wet_for_fans": "The grain holds {moisture_pct} % moisture; fans may dry it from at most {limit_pct} %.",
    # Guards
    "air_humidity": "The air's humidity is {rh_pct} %; the limit is {limit_pct} %.",
    "precipitation": "It is raining or snowing ({precipitation_mm} mm).",
    "fumigation": "The house has been under fumigation since {since}: keep it sealed, and let nobody enter.",
    "controlled_atmosphere": (
        "The house has been under controlled atmosphere since {since}: keep it sealed, and let nobody enter."
    ),
    "gas_may_linger": (
        "The house was under gas until {since}: keep people away from it until it is aired and its air tests safe."
    ),
    "sealing_source_unread": (
        "The source {source} may report fumigation and has not been read lately, so the house may be under gas."
    ),
    "gas_report_unreadable": (
        "The source {source} has a report on fumigation that cannot be read, so the house may be under gas: "
        "correct that row."
    ),
    "end_unconfirmed": (
        "Nobody has confirmed that the sealing ended at {time}: the house counts as sealed until its end is logged."
    ),
    "namesake_sealed": (
        "{warehouse} is logged as under gas, and may be this house under another name: keep it sealed, let nobody "
        "enter, and put the name right."
    ),
    "gas_test_failed": "The air was not safe when it was tested on {since}: keep people away until it tests safe.",
    "test_air_first": "Test the air and log the test. The grain must then be inspected before the fans run.",
    "rain_source_unread": "The source {source} reports rain and has not been read lately, so it may be raining.",
    "precipitation_unreadable": "A report of rain at {time} cannot be read, so it may be raining.",
    "rain_disputed": ("Rain was reported at {time}, although another report has none, so it may be raining."),
    "handling_in_doubt": (
        "The source {source} reports loading and unloading, and cannot be read, so grain may be on the move."
    ),
    "namesake_busy": (
        "{warehouse} reports rain or handling, and may be this house under another name: put the name right."
    ),
    "air_unreadable": "The newest air reading, of {time}, cannot be read.",
    "scan_unreadable": "The newest scan, of {time}, cannot be read: scan again.",
    "loading": "Grain has been coming in since {since}; advice resumes when the end is logged.",
    "unloading": "Grain has been going out since {since}; advice resumes when the end is logged.",
    "empty_house": "The sensors all follow the air: the house looks empty, so there is no advice.",
    "no_grain_readings": "There is no usable scan of the grain.",
    "stale_grain": "The last usable scan is {age_days} days old; the limit is {limit_days}.",
    "scan_predates_handling": "Grain has been moved since the last usable scan: scan it again.",
    "level_unknown": (
        "Since the unloading it is unclear which sensors lie in the grain. Scans on {scans} days settle it."
    ),
    "no_air_readings": "There is no reading of the outside air's temperature and humidity.",
    "stale_air": "The last reading of the outside air is {age_h} hours old; the limit is {limit_h}.",
    "air_clock_ahead": "The air readings arrive {ahead_h} hours before their time: put the clock or the zone right.",
    "old_sample": "The moisture sample is {age_days} days old; conditioning needs one from the last {limit_days}.",
    "resting": "The fans were to stop a short while ago; a restart is considered in {remaining_h} hours.",
    "too_marginal": "The fans were to stop within the last day, and a limit is too close to start them again.",
    # Alerts that call for an inspection
    "sample_there": "Sample the grain there.",
    "inspect_first": "Once the grain is inspected the fans may run; if insects cause the heat, fumigate first.",
    # The fans
    "stop_fans": "Stop the fans if they are running.",
    "fans_under_gas": "A fan run is logged: stop the fans at once, or the gas escapes.",
    "pile_fans_first": "Stop the pile's fans, and end their run in the log, before airing the headspace.",
    "closure_ahead": "The log has the house sealed, or grain moved, from {since}: stop the fans before that.",
    "headspace_fans_only": "Run the headspace fans only; the pile's fans stay off.",
    "unlogged_may_start": "No fan run is logged. If the fans are off, they may be started.",
    "unlogged_may_not_start": "Running fans may go on, but this air is too mild to start them; no fan run is logged.",
    "stage_finished": "The pile is even and this air cools it no further: stop the fans and close the house.",
    "headspace_aired": "The headspace is down to the outside air: stop its fans.",
    "run_left_open": "The fan run of {since} was never ended and is taken as over: log its end.",
    "rescan": "The last scan is {age_h} hours old; while cooling, scan every {interval_h}.",
    "classifier_unusable": "The classifier gave no usable answer, so the mode follows the rules' order.",
    # The outlook
    "nothing_needed": "The grain averages {grain_c} °C and needs no ventilation.",
    "air_cannot_cool": (
        "Outside air cannot cool this grain at present: the past week's lowest was {lowest_c} °C, and cooling "
        "starts at {needed_c} °C."
    ),
    "mean_over_limit": "The grain averages {grain_c} °C; its storage class allows {limit_c} °C.",
    "silent_point_over_limit": (
        "The hottest point gave no usable reading, and is estimated at {grain_c} °C; the storage class allows "
        "{limit_c} °C."
    ),
    "point_over_limit": "The hottest point reads {grain_c} °C; the storage class allows {limit_c} °C.",
    "warm_grain": "The grain averages {grain_c} °C; above {limit_c} °C insects multiply quickly.",
    "block_warm": "The block averages {grain_c} °C, above {limit_c} °C.",
    "block_demand": "Its demand index triggers on {since} and peaks at {vdi}.",
    # What helps when the fans cannot
    "seal": "Keep doors, windows and ducts sealed and insulated, so that the warm air stays out.",
    "sample": "Sample the warmest grain for insects, mould and moisture.",
    "use_dryer": "Take the grain to a dryer: fans will not bring it to safe moisture.",
    "rake_surface": "Check the surface for damp, and rake it over.",
    # What is not known
    "missing_grain": "The grain type is not set, so the strictest one is assumed.",
    "missing_moisture": "There is no recent moisture sample: safe moisture is assumed, and drying is not offered.",
    "missing_depth": "The pile's depth is not set, so it counts as too deep to dry or condition.",
    "missing_climate": "It is not set whether the depot is subtropical, so the stricter of the two limits applies.",
    "missing_headspace": "There is no recent reading of the headspace.",
    "missing_storage_class": "The storage class is not set, so its limits are not checked.",
    "missing_forecast": "There is no recent forecast, so future demand is not considered.",
    "missing_tonnes": "The tonnes in store are not set.",
    "missing_airflow": "The fans' airflow is not set.",
    "missing_fan_power": "The fans' power is not set.",
    "unchecked_rain": "No precipitation is reported: check that it is not raining or snowing.",
    "unchecked_fumigation": "No fumigation is logged for now: check that none is under way.",
    "unchecked_namesake": "{warehouse} is logged as under gas but has no scans: check that it is not this house.",
    # The fan plan
    "plan_from_daily_cycle": "There is no weather forecast: this plan repeats the recent daily cycle for 24 hours.",
    "plan_without_weather": "There is neither a weather forecast nor enough recent air readings to plan from.",
    "plan_no_window": "In the {hours} hours planned, the air never suits for long enough.",
    "plan_nothing_needed": "The pile's fans are not needed.",
    **ALERT_TEMPLATES,
    **FAN_EFFECT_TEMPLATES,
    **PLANNING_TEMPLATES,
    **READING_TEMPLATES,
    **RECORD_TEMPLATES,
    **STATUS_TEMPLATES,
    **SUMMER_TEMPLATES,
}


class Reason(BaseModel):
    model_config = ConfigDict(frozen=True)

    code: str
    values: dict[str, Value] = Field(default_factory=dict, description="The numbers that the sentence quotes")

    @computed_field(description="The sentence")  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return describe(self)

    @classmethod
    def of(cls, code: str, **values: Value) -> Self:
        """Fractions are kept to the tenth that sensors resolve."""
        return cls(code=code, values={k: tenths(v) if isinstance(v, float) else v for k, v in values.items()})


def describe(reason: Reason) -> str:
    """Advice stored by another version may have other codes or values; it is then shown as it is."""
    shown = {name: f"{value:g}" if isinstance(value, float) else value for name, value in reason.values.items()}
    lacks_reading = reason.code == "sudden_rise" and "reading_c" not in shown  # as release 0.1.0 stored it
    code = "sudden_rise_as_stored" if lacks_reading else reason.code
    try:
        return _capitalised(translate(SENTENCES[code]), {**shown, **_places(reason.values)})
    except KeyError:
        return ", ".join([reason.code, *(f"{name} {value}" for name, value in shown.items())])


def _places(values: dict[str, Value]) -> dict[str, str]:
    """A cable goes by its name, if the values have one."""
    if "row" not in values:
        return {}
    if "cable" in values:
        sensor, cable = translate("cable {cable}, sensor {layer}"), translate("cable {cable}")
    else:
        sensor = translate("row {row}, column {column}, layer {layer}")
        cable = translate("the cable at row {row}, column {column}")
    return {"place": sensor.format_map({"layer": "", **values}), "cable_place": cable.format_map(values)}


def _capitalised(sentence: str, shown: dict[str, Value]) -> str:
    text = sentence.format_map(shown)
    return text[0].upper() + text[1:] if sentence.startswith(("{place}", "{cable_place}")) else text
