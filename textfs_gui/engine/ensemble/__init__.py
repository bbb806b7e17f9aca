"""Base models, their stack, pruning it, and predicting with what is kept."""
