"""Tokens in, tokens out. Internal: programs use the `infill` package.

Importing this package, or `engine.errors`, does not import torch.
"""
