"""This package reads the configuration file."""
