"""One module a format version. Each must be safe to run again: MySQL cannot roll DDL back."""
