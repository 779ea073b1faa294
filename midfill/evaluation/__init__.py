"""Measuring completions: make tasks (`humaneval`, `holes`), run them (`runner`), sum them up (`report`)."""
