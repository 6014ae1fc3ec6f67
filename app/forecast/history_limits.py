"""How much history forecasting needs and reads. Free of torch, so that any process may ask."""

MIN_HISTORY_DAYS = 14
HISTORY_DAYS = 400

ADAPT_EVERY_DAYS = 60
ADAPT_HISTORY_DAYS = 1100
MIN_ADAPT_DAYS = 240
