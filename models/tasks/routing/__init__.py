"""These two tasks predict a report's component and its labels."""
