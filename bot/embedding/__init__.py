"""Sentence embeddings: the model, and getting each report its vector."""
