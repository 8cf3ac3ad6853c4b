"""The BiLSTM. Only `network` and `training` import PyTorch, and only once a model is trained or used."""
