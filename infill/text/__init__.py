"""Files, languages and characters as people have them."""
