"""This package holds the SQLite file and the tables that features share."""
