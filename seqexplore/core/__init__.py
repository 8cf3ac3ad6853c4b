"""What every layer shares: errors, limits, files, compilation, cancellation and caching."""
