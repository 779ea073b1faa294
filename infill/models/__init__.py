"""Context in, candidates out: the interface, and the local and remote models behind it."""
