"""The `granair` command: parse, call one use case, present."""
