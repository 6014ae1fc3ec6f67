"""Granair: ventilation advice for grain depots."""
