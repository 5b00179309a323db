"""This package reads trackers and dump files through one protocol."""
