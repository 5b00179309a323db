"""Writing to a tracker: admitting, reviewing, rechecking and executing."""
