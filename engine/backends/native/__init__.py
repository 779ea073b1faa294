"""A small C kernel for x86-64: the int8 product, and ModernBERT's whole pass around it.

It is optional. Where it is missing, torch's own operators do the same work more slowly.
"""
