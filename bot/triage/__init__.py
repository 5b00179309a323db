"""The triage loop, with its retraining and checkpoints."""
