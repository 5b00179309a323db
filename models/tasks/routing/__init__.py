"""Where a report will be moved, and which labels it will be given."""
