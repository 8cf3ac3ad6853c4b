"""Learners against each other: the leaderboard, how far to trust it, and the mistakes behind it."""
