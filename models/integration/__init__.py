"""Ordinary opinions lined up with an expert review."""
