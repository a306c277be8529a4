"""A synthetic sample with planted stories and aspects, and a tour of the results."""
