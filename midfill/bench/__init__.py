"""`midfill bench`: how long suggestions take, measured as an editor would meet them."""
