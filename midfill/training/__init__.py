"""`midfill train`: source files in, an adapter out."""
