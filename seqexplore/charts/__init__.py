"""Tidy frames to figures, with one theme, export and reports."""
