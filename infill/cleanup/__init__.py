"""The rules that turn a model's raw fill into a clean edit. Each changes only white space or cuts the end."""
