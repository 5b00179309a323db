"""Dump files as a source of reports."""
