"""Aspects ranked by their weight in the overall verdict."""
