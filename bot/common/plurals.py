def counted(count: int, noun: str) -> str:
    """Return the count with its noun, such as "1 report" or "1,200 reports"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
