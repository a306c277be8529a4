-- A filter on users' own fields reads this in a third of the time that the wide rows take.
CREATE INDEX reviews_with_fields ON reviews (key, metadata) WHERE metadata NOTNULL;
