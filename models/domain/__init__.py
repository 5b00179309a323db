"""Reports, events and rankings."""
