"""The two papers' experiments at full size, and their claims with verdicts computed from the results."""
