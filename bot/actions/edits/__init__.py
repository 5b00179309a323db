"""What a triager does to a report: assigning it, marking it a duplicate, moving it and labelling it."""
