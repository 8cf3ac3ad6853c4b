"""What each column of a raw table holds, and which role it gets."""
