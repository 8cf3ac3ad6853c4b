"""Items to matrices: text templates, windows and kernel maps."""
