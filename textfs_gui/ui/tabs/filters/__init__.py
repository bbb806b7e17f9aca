"""The Filters tab: ranking and cutting, DF limits, keywords and scores by size."""
