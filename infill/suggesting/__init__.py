"""From a request to the suggestions that are offered."""
