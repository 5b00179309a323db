"""All pages use this package to find their tracker, to render, and to check that reports are public."""
