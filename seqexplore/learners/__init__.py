"""The sequence labellers, a file each."""
