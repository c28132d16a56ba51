"""Trains the network of the shipped model. Only `training` needs PyTorch."""
