"""Students write an algorithm, and check it against ours."""
