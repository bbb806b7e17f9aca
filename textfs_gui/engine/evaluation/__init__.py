"""Scores on documents that a method never saw."""
