"""Specs, trials, the store, the runner, background jobs and the papers' experiments."""
