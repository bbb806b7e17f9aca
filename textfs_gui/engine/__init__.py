"""Everything that computes. No Qt, no printing."""
