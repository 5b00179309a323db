"""This package reads the files that trackers export."""
