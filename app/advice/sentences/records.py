"""What is said about fan runs and their records."""

RECORD_TEMPLATES = {
    "missing_duct": "The duct type, which sets the energy limit, is not set.",
    "missing_scan_before": "There is no scan from the {days} days before the run.",
    "missing_scan_after": "There is as yet no scan from the {days} days after the run.",
    "run_not_ended": "The run has not ended.",
    "run_did_not_cool": "The grain did not cool, so there is no energy per degree.",
    "run_not_for_cooling": "The energy limit applies to cooling runs only.",
    "operation_not_ended": "One of the operation's runs has not ended.",
    "scans_shared": "Another operation ran between the same two scans: join the two to have them judged.",
    "grain_moved": "Grain was loaded or unloaded between the two scans, so they do not show what the fans did.",
    "chilled_too": "A chiller ran between the two scans, so they do not show what the fans did.",
    "buried_sensors_changed": (
        "Not the same sensors counted as buried before and after. The layers that did both times fell by {drop_c} °C."
    ),
    "meter_against_power": "The metered energy is far from the fans' power times the hours: check both.",
    "both_sets_ran": "The main and the slow fans are logged for the same hours, so the energy of both counts.",
    "no_prediction": "There is no prediction. It needs a recent scan, the outside air, and any slow fans' airflow.",
    "grain_before_loading": "The kind of grain dates from before this lot's loading.",
    "tonnes_before_loading": "The tonnes date from before this lot's loading.",
    "harvest_year_before_loading": "The harvest year dates from before this lot's loading.",
    # What the national platform's record lacks
    "fact_unset": "The warehouse's {fact} is not set for that time.",
    "missing_mode": "The runs are logged without a mode.",
    "platform_code_unset": "The setting {setting} is not set.",
    "platform_codes_differ": "Its runs have different codes: split the operation.",
    "no_mean_before": "There is no usable scan from the week before it.",
    "no_mean_after": "It has not ended, or there is no usable scan from the week after it.",
    "no_sample_before": "No moisture sample shows the grain as it was just before it.",
    "no_sample_after": "No moisture sample shows the grain as it was just after it.",
    "after_above_before": "The value after it lies above the one before, which the platform refuses.",
    # Facts that contradict each other
    "tonnes_against_volume": "{tonnes} t of grain do not match a pile of {volume_m3} m³: check its tonnes and size.",
    "airflow_against_tonnes": "An airflow of {airflow_m3_h} m³/h is far too much or too little for {tonnes} t.",
    "power_against_airflow": "{power_kw} kW is far too much or too little for fans that move {airflow_m3_h} m³/h.",
    "slow_fans_not_slower": "The slow fans move no less air than the main ones.",
    "draws_more_than_it_cools": "The air conditioners draw more power than they cool with: are the two swapped?",
    "target_above_safe_moisture": "The target moisture lies above the safe moisture.",
    "target_above_class": "The target temperature lies above the storage class's limit of {limit_c} °C.",
}
