"""What every other package shares: settings, metrics, splits, progress, results."""
