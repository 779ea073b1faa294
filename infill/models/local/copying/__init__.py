"""The copy prior: code repeats itself, so what followed the same tokens before is likelier now."""
