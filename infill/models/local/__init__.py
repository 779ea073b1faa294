"""The local model behind the text-level interface: tokenizing, healing, drafts and repair."""
