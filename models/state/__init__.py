"""This package holds the state that the events add up to."""
