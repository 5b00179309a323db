"""A generated tracker for the demo. Its people and reports are synthetic."""
