"""Plumbing that any package may import. It imports none of them."""
