"""The daemon polls, posts and retrains on a schedule."""
