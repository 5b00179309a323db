"""These commands read exported files."""
