"""Named blocks of features: which are chosen, and those that come from outside the data."""
