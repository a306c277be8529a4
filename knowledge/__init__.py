"""All SQL: the schema, what is written to it and what is asked of it."""
