"""What belongs to one visitor: identity, uploads, pins and running jobs."""
