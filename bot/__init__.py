"""Configuration, storage, the triage loop and everything a user runs."""
