"""The sentences that say why a result is missing or old."""

STATUS_TEMPLATES = {
    "too_few_readings": "A forecast needs {needed_days} days of readings, and there are {days}.",
    "forecast_not_made": "No forecast has been made yet; if that lasts, the job history has the cause.",
    "stale_forecast": "The forecast is stale: it starts from the readings of {since}.",
    "advice_outdated": "The last advice is {age_h} hours old, so it gives no go-ahead: check that Granair runs.",
}
