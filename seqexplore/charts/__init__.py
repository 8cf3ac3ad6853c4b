"""Tables to figures: a module for each experiment."""
