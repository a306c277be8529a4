"""Aspect and sentiment models."""
