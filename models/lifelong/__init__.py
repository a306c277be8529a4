"""Topic models that learn from earlier domains."""
