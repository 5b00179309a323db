"""The two papers' experiments, on a user's own history."""
