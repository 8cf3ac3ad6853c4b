"""Compiling with numba: the one decorator, and the vector intrinsics."""

LANES = 16  # single-precision numbers in a vector
