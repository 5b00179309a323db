"""This task suggests who might take a report."""
