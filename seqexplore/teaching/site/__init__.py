"""Lessons and reports as a site that needs no server."""
