"""This task finds the earlier report that a new one repeats."""
