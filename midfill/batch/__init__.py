"""JSON Lines in, JSON Lines out: one record in memory at a time, and output that can be resumed."""
