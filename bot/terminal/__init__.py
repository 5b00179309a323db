"""What every command shares: its options, its wording, and the check that reports are public."""
