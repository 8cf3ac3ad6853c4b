"""The named datasets, a file each. `seqexplore.data.datasets` lists them."""
