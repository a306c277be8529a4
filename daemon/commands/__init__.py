"""Commands that need settings, a clock or a model; plain queries are in `knowledge`."""
