"""A causal model with an adapter that knows masks, behind the text-level interface."""
