"""An evaluation runs the two papers' experiments on a history."""
