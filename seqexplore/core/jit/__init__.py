"""Compiling with numba: the one decorator, and the vector intrinsics."""
