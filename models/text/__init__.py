"""This package reads reports and finds similar ones."""
