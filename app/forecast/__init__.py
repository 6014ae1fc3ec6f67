"""The TCN-Mamba forecaster, its training and its evaluation."""
