"""Use cases and the scheduler."""
