"""The page. A view asks the store, and returns what the template of its name shows."""
