"""Warehouse physics and weather."""
