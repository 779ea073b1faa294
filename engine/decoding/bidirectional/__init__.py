"""The layout of the families that attend in both directions."""
