"""Which object each review is about."""
