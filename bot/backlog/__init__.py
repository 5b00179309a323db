"""The backlog lists the open reports that can probably be closed, each with its evidence."""
