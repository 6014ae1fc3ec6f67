"""Demand, mode rules, guards, alerts and the fan plan, as pure functions."""
