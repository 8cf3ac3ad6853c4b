"""Growing, pruning and storing C4.5's trees."""
