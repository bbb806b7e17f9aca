"""The Ensemble tab: training, pruning and saving a stack of models, and predicting with it."""
