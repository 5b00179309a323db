"""This package holds the models of two published papers."""
