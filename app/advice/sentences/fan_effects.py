"""The sentences about what the fans are doing to the pile, or would do."""

_IS_WET = (
    " is estimated to hold {moisture_pct} % moisture, so more conditioning could take it past the safe {safe_pct} %. "
    "Sample that layer on its own."
)
FAN_EFFECT_TEMPLATES = {
    # During a run
    "front": (
        "The cooling front is {share_pct} % of the way through the pile. About {hours} more fan hours "
        "({low_h} to {high_h}) will bring every layer to {goal_c} °C."
    ),
    "front_through": "The cooling front has passed through the pile: every layer is at about {goal_c} °C or below.",
    "front_stalls": (
        "The cooling front is {share_pct} % of the way through the pile, and air like that of the last days will not "
        "bring every layer to {goal_c} °C."
    ),
    "point_lags": "{place} lags at {temperature_c} °C; its layer is at {layer_c} °C.",
    "more_points_lag": "Further points that lag: {count}.",
    "ventilate_locally": "Ventilate the points that lag with a probe fan, and check there for fines and caked grain.",
    "unlogged_fans": "The scans suggest that fans were started at about {time}, and the log lacks that run: log it.",
    "no_front": (
        "Fans are logged as running, but the grain has not changed since {time}: check the fans, the ducts and the "
        "vents, or correct the log."
    ),
    "moisture_moved": (
        "After the fan runs the grain is estimated to hold {estimate_pct} % moisture. The advice goes by the sampled "
        "{moisture_pct} %: take a new sample."
    ),
    # Why conditioning ends
    "wet_bottom_layer": "The bottom layer" + _IS_WET,
    "wet_top_layer": "The top layer" + _IS_WET,
    "wet_middle_layer": "The middle of the pile" + _IS_WET,
    "wet_inlet_layer": "The layer where the air comes in" + _IS_WET,
    "wet_outlet_layer": "The layer where the air leaves" + _IS_WET,
    "conditioned_blindly": (
        "Conditioning has had {hours} hours, and how wet they have left the layer where the air comes in cannot be "
        "estimated. Sample that layer on its own, and check that the tonnes and the fans' airflow are entered."
    ),
    # What if
    "no_go_ahead": "This is a prediction, not a go-ahead. When the hours come, the advice decides.",
    "hours_not_allowed": "In {hours} of these hours the rules would stop the fans, first at {time}.",
    "airflow_assumed": "Neither the facts nor an earlier run tell the fans' airflow, so a usual one is assumed.",
    "pauses_assumed": (
        "The fans' pace is known only with the pauses that keepers make, so fans that never pause may cool more."
    ),
    "hours_without_air": (
        "For {hours} of these hours the weather is not known, and is guessed from the nearest air that is."
    ),
    "hours_not_checked": ("For {hours} of these hours the air is not known well enough to check it against the rules."),
    "layer_ends_wet": ("Layer {layer} is expected to end at {moisture_pct} % moisture, above the safe {safe_pct} %."),
    "grain_assumed": ("The grain type is not set, so the prediction is for paddy."),
    "weather_from_recent_air": "There is no weather forecast, so the air of the last days is taken to go on.",
    "water_unchecked": "The water figures are calculated, and no measurement has checked them.",
    "missing_sample": "There is no recent moisture sample, so its water is not predicted.",
}
