"""What a causal model reads of a request, and the contexts that it keeps."""
