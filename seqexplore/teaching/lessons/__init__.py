"""Lessons are text files, and `builtin/` has ours. The app, a site and a notebook run the same ones."""
