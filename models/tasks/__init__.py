"""The tasks, each in its folder, and what they share."""
