"""Who runs which fit, and where: jobs, their queue, threads and clusters."""
