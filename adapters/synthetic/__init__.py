"""This package generates the demo's tracker. Its people and reports are invented."""
