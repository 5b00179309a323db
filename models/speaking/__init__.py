"""Whether a ranking is worth a comment, judged from the record of earlier ones."""
