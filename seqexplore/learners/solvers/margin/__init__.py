"""The margin learners' common objective, and a solver for each of them."""
