"""Rankers of earlier reports."""
