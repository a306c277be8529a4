"""The page. A view asks the store's queries and returns what its template, of the same name, shows."""
