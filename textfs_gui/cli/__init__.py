"""The `textfs` command: a thin shell over the engine and storage."""
