"""Texts to a TermMatrix, by a Recipe."""
