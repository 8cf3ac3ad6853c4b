"""What is kept of an experiment: its record, its trials, and the store that holds them."""
