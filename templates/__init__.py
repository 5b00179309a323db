"""Jinja templates: all the wording of comments and pages."""
