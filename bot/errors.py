"""Failures that are not bugs."""


class UserError(Exception):
    """Its message is one line: what happened, where, and what to do next."""


class Stopped(Exception):
    """The daemon was asked to stop while this work was under way."""
