"""Signals: the records that are searched for them, and those that were raised."""
