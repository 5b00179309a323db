"""What the events add up to, with snapshot and restore."""
