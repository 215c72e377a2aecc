"""Your own checks. A function's name becomes a key that any case can use.

A check gets the output, and the value that the case gives for its key. It returns None to pass,
or the reason for a failure.
"""


def max_characters(output: str, value: int) -> str | None:
    """Use it in a case as "max_characters": 200."""
    if len(output) > int(value):
        return f"too long: {len(output)} characters, limit {value}"
    return None
