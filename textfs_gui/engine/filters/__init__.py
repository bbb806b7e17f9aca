"""Contingency counts to scores to a ranking."""
