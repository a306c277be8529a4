"""Views of the reviews: from a domain to its aspects, their themes, and what people wrote."""
