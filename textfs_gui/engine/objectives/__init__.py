"""The cross-validated score of a subset."""
