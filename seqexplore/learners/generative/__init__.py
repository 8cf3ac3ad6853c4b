"""Learners that model how the items arise from the labels."""
