"""These failures are not bugs."""


class UserError(Exception):
    """Its message is one line: what happened, where, and what to do next."""


class Stopped(Exception):
    """The daemon was asked to stop while this work was under way."""


def choose(names: list[str], name: str | None) -> str:
    if name is None and len(names) == 1:
        return names[0]
    if name is None or name not in names:
        raise UserError(f"Choose a tracker with --tracker: {', '.join(names)}.")
    return name
