"""Pieces of parsing that several formats share."""
