"""Translations, and the names that keepers see for codes."""
