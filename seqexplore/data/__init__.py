"""Corpora as flat arrays with offsets: named datasets, generators, splits and file formats."""
