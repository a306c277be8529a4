"""What the search index is given, and how a query is read."""
