"""Reads users' files: a format gives a raw table, its columns get roles, and its rows become sequences."""
