"""Slices, their topics, and the chains that link them."""
