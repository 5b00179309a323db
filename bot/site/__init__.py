"""This package serves the pages, the JSON endpoint, health and metrics."""
