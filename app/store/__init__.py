"""Granair's own tables and queries."""
