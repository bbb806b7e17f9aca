"""The Search tab: running a search, and choosing a size from what it found."""
