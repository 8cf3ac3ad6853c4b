"""The inside of one model: its weights, and how it scores one sequence."""
