"""Rankers of people."""
