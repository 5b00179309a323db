"""Reading reports as they are written, and finding similar ones."""
