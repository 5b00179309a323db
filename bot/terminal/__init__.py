"""All commands share these options, this wording, and the check that reports are public."""
