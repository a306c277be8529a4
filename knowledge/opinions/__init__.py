"""Seeds, aspects, opinions and learned polarity."""
