"""Fits the numbers in infill/models/local/fitted.json. Run it after training a new adapter."""
