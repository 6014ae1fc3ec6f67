"""Readings, quality control, blocks and psychrometrics, on NumPy alone."""
