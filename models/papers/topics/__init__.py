"""Topic models and the vocabulary they read."""
