"""Specs, plans, fitting, the queue, the store and results. It runs anything and interprets nothing."""
