"""Trackers and dump files behind one small protocol."""
