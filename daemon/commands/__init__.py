"""Every command, as a method of a group that `Store` inherits."""
