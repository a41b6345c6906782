"""Small parts of messages."""


def count_of(count: int, noun: str) -> str:
    """Such as `1 line` or `2 lines`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
