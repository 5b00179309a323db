"""This package runs the triage loop, retrains its models and saves checkpoints."""
