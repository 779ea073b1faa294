"""What runs a network: the native kernel, or torch."""
