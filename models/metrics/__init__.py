"""The only judge of right and wrong."""
