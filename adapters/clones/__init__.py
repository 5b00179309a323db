"""This package reads the commits of local git clones as merged changes."""
