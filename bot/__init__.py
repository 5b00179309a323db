"""This package holds the configuration, the storage, the triage loop and all that a user runs."""
