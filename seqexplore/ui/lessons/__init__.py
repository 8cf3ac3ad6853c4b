"""The lessons, a file each. None imports streamlit, so a notebook can run them too."""
