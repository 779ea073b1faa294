"""Models on disk: presets, downloads, adapters and converted weights."""
