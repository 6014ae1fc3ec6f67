"""The REST API: reads stored results and never waits for a network."""
