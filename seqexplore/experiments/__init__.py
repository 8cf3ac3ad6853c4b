"""The questions asked of results, each answered as a table."""
