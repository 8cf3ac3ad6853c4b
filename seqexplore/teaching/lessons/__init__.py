"""The lessons, a file each. The app and a notebook run the same ones."""
