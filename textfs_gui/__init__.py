"""TextFS: choose vocabularies for text classification."""
