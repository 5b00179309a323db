"""Status, quality, the dry run and the papers' evaluation."""
