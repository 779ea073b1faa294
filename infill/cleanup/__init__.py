"""The rules that turn a model's raw fill into a clean edit. They change its white space, quotes and end."""
