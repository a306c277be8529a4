"""Topics of successive slices become chains."""
