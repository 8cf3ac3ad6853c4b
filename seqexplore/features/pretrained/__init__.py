"""Vectors from frozen pretrained encoders. Only `network` and `pytorch` import PyTorch, when work is due."""
