"""The ways to split a corpus. `data/splits.py` lists them."""
