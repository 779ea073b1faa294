"""The networks in torch: the reference, and what GPUs and training use."""
