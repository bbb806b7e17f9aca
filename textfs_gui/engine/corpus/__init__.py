"""Files to a Corpus."""
