"""Fits the numbers in infill/local/fitted.py. Run it after training a new adapter."""
