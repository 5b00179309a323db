"""A replay runs the triage loop over past reports, and posts nothing."""
