"""This package turns a suggestion into a comment."""
