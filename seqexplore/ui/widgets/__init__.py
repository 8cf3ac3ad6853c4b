"""Controls and views that pages are made of."""
