"""The long-running bot: polling, posting and retraining on a schedule."""
