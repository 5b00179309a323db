"""The backlog finds duplicates, fixes and owners among the old open reports."""
