"""Databases, files and records turned into scans."""
