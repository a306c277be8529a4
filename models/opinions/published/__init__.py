"""The published aspect and sentiment models, on shared machinery."""
