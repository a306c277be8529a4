"""Domains' topics, their evidence, and the links derived from it."""
