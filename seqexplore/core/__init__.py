"""What every layer shares: errors, limits, folders, compilation, cancellation and caching."""
