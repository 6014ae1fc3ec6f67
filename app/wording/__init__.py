"""Errors and notes as codes with values, and how they are put to each kind of caller."""
