"""Reviews matched to the objects they describe."""
