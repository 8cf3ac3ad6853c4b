"""Classifiers of single windows, for `SlidingWindow`."""
