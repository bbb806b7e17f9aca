"""The files that TextFS writes."""
