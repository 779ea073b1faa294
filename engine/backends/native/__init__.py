"""A small C kernel for the CPU: the int8 product, and a causal model's whole pass around it. No torch here.

It is optional. Where it is missing, torch's own operators do the same work more slowly.
"""
