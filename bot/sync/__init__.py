"""This package reads a tracker into the mirror and the event log."""
