"""Fixtures that start the app and drive it in Chromium."""
