"""From masks to tokens."""
