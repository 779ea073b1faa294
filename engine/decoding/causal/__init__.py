"""The layout of a causal backbone whose adapter has taught it masks."""
