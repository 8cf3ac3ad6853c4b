"""Inference of order 2, which runs over pairs of labels. The scores are those of `triples.py`."""
