"""These tables mirror a tracker's reports and events."""
