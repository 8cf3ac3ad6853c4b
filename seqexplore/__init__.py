"""Teach and compare sequence labellers."""
