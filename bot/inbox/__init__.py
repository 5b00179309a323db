"""The inbox lists the reports that await a triager, and takes their decisions."""
