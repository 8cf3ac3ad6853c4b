"""The lessons, the glossary, and the two papers with their claims."""
