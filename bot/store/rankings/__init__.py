"""These tables hold what the models ranked, and what came of it."""
