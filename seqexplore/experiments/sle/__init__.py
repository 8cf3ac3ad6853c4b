"""SLE over stored predictions: what it selects, how it votes, and what its parts are worth."""
