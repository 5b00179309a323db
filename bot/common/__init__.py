"""Every other package may use these helpers."""
