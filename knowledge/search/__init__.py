"""The full-text indexes of articles and reviews."""
