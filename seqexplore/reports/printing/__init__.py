"""Tables on paper: their columns and pages, and their text in LaTeX."""
