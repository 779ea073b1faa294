"""Fits the numbers in infill/local/fitted.json. Run it after training a new adapter."""
