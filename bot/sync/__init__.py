"""From a tracker to the event log."""
