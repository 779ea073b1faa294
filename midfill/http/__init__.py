"""`midfill serve`: one model for a team, behind the HTTP APIs that completion clients already speak."""
