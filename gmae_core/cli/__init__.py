"""The `gmae` command: argument parsing and printing only."""
