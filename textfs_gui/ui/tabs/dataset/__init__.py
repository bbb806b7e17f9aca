"""The Dataset tab: reading the file, its classes, the recipe and the split."""
