"""Data files shipped with TextFS."""
