"""The parts of a pull."""
