"""Only this package decides whether a suggestion was right."""
