"""Where files are kept, how they are written without pickle, and how they are checked when read."""
